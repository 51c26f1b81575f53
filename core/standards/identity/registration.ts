import type { Json } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";
import { type AgentRef, agentIdInJson } from "./agent.ts";

export const REGISTRATION_TYPE = "https://eips.ethereum.org/EIPS/eip-8004#registration-v1";

/** A way to reach the agent, such as `MCP`, `A2A`, `web` or `DID`. */
export type Service = { name: string; endpoint: string; version?: string; [member: string]: Json | undefined };

/** How an agent presents itself. */
export type AgentProfile = {
  name: string;
  description: string;
  /** A URL. */
  image?: string;
  services?: readonly Service[];
  /** Leave it out for an agent that only wants to be found. */
  supportedTrust?: readonly string[];
  x402Support?: boolean;
  active?: boolean;
  extensions?: Readonly<Record<`x-${string}`, Json>>;
};

/** The file that an agent's URI leads to. It names the agent's own id, so it can only follow the registration. */
export function registrationFile({ chainId, registry, agentId }: AgentRef, profile: AgentProfile) {
  const { name, description, image = "", services = [], x402Support = false, active = true } = profile;
  return {
    ...profile.extensions,
    type: REGISTRATION_TYPE,
    name,
    description,
    image,
    services,
    x402Support,
    active,
    registrations: [{ agentId: agentIdInJson(agentId), agentRegistry: accountRef(chainId, registry) }],
    supportedTrust: profile.supportedTrust,
  };
}

export type RegistrationFile = ReturnType<typeof registrationFile>;
