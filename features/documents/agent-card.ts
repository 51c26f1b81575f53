import { VERSION } from "../../core/version.ts";
import type { Cell } from "../../node/cell.ts";
import { type HeldSkill, offeredSkills } from "../skills/held.ts";
import { endpointsOf } from "./profile.ts";

const MODES = ["text/plain", "application/json"];

const httpScheme = (scheme: string, description: string) => ({ httpAuthSecurityScheme: { scheme, description } });

function skillEntry({ name, skillVersion, summary }: HeldSkill) {
  const examples = [
    { mode: "quote", skill: name },
    { mode: "tender", tokenId: "1" },
  ];
  return {
    id: name,
    name: `${name} ${skillVersion}`,
    description: summary,
    tags: ["erc8338", "erc8414"],
    examples: examples.map((foga) => JSON.stringify({ foga })),
  };
}

/** The cell's A2A card. One URL answers both generations of the protocol, and each finds it where it looks. */
export async function agentCardOf({ config, store }: Pick<Cell, "config" | "store">) {
  const { name, description, image, homepage, provider } = config.presence;
  const endpoints = endpointsOf(config);
  const url = endpoints?.a2a;
  return {
    name,
    description,
    version: VERSION,
    provider: provider ?? (endpoints && { organization: name, url: endpoints.web }),
    iconUrl: image,
    documentationUrl: homepage,
    supportedInterfaces: url
      ? ["1.0", "0.3"].map((protocolVersion) => ({ url, protocolBinding: "JSONRPC", protocolVersion }))
      : [],
    ...(url && { url, preferredTransport: "JSONRPC", protocolVersion: "0.3.0" }),
    capabilities: { streaming: false, pushNotifications: false, extendedAgentCard: false },
    securitySchemes: {
      "api-key": httpScheme("Bearer", "A key from the cell's operator. A quote needs no credential."),
      "wallet-signature": httpScheme("FOGA-EIP712", "An EIP-712 signature of the request, by the caller's wallet."),
    },
    defaultInputModes: MODES,
    defaultOutputModes: MODES,
    skills: (await offeredSkills(store)).map(skillEntry),
  };
}
