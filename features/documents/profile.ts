import type { Address, Hex } from "viem";
import { accountRef } from "../../core/formats/references.ts";
import type { AgentProfile } from "../../core/standards/identity/registration.ts";
import { aidOf } from "../../core/standards/liveness/anchor.ts";
import type { SpecificationPin } from "../../core/standards/safety/types.ts";
import type { CellConfig } from "../../node/config.ts";
import { pricesOf } from "../x402/prices.ts";

export type Endpoints = NonNullable<ReturnType<typeof endpointsOf>>;

/** Where the cell is served, or undefined without a public URL. They go on chain, so a login or a query is left out. */
export function endpointsOf({ runtime, presence }: CellConfig) {
  if (runtime.http.publicUrl === undefined) return undefined;
  const { origin, pathname } = new URL(runtime.http.publicUrl);
  const base = origin + pathname.replace(/\/+$/, "");
  return {
    base,
    web: presence.homepage ?? `${base}/`,
    api: `${base}/api`,
    mcp: `${base}/mcp`,
    a2a: `${base}/a2a`,
    agentCard: `${base}/.well-known/agent-card.json`,
    registration: `${base}/.well-known/agent-registration.json`,
    aidDocument: `${base}/documents/aid-document.json`,
  };
}

type Bound = { chainId: number; account: Address; bindingId: Hex; specification: SpecificationPin };

/** How a cell presents itself, at its birth and at every publication. */
export function profileOf(config: CellConfig, { chainId, account, bindingId, specification }: Bound): AgentProfile {
  const { name, description, image } = config.presence;
  const { registry, specId, version, contentHash } = specification;
  const endpoints = endpointsOf(config);
  return {
    name,
    description,
    image,
    services: endpoints && [
      { name: "MCP", endpoint: endpoints.mcp, version: "2026-07-28" },
      { name: "A2A", endpoint: endpoints.agentCard, version: "1.0" },
      { name: "web", endpoint: endpoints.web },
    ],
    x402Support: pricesOf(config).size > 0,
    supportedTrust: ["reputation", "crypto-economic"],
    extensions: {
      "x-foga": {
        cell: config.name,
        anchor: aidOf(chainId, account),
        binding: bindingId,
        specification: { registry: accountRef(chainId, registry), specId, version, contentHash },
      },
    },
  };
}
