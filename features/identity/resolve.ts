import { type Address, isAddressEqual } from "viem";
import { z } from "zod";
import { isCellCode } from "../../core/cell/recognition.ts";
import { recordIdOf } from "../../core/standards/discovery/anchors.ts";
import { readRecord } from "../../core/standards/discovery/records.ts";
import { aidOf } from "../../core/standards/liveness/anchor.ts";
import type { World } from "../../core/world/world.ts";
import { read } from "../../node/capability.ts";
import { address, hash, integer } from "../../node/fields.ts";
import { readSafety, safetyView } from "../safety/view.ts";
import { livenessOf, livenessView } from "./liveness.ts";
import { standingOf, standingView } from "./standing.ts";

export const identityResolve = read({
  name: "identity_resolve",
  title: "Resolve an identity",
  description:
    "Who an address is in this world: its agent, liveness, discovery record, standing and safety, each null where " +
    "it has none. Use it before dealing with a stranger, whose own words the agentURI and displayName are.",
  ercs: [8004, 8419, 8434, 8444, 8468],
  visibility: "public",
  input: z.strictObject({ address: address.describe("Any account") }),
  output: z.object({
    aid: z.string(),
    isContract: z.boolean(),
    agent: z
      .object({
        agentId: integer,
        registry: address,
        owner: address,
        isOwner: z.boolean().describe("Whether this address still owns the agent that it bound"),
        agentURI: z.string(),
      })
      .nullable(),
    liveness: livenessView,
    record: z
      .object({ recordId: hash, status: z.string(), backed: z.boolean(), displayName: z.string().nullable() })
      .nullable(),
    standing: standingView.nullable().describe("Under this cell's scheme and issuers"),
    safety: safetyView.nullable().describe("Null unless it is a cell account"),
  }),

  async read({ address }, { cell: { config, chain, world } }) {
    await chain.pin.poll();
    const trust = config.identity.standing;
    const [code, liveness, record, standing] = await Promise.all([
      world.reader.code(address),
      livenessOf(world, address),
      readRecord(world.discovery, recordIdOf(world.chainId, { target: address, id: 0n })),
      trust && standingOf(world, address, trust),
    ]);
    const agentId = liveness[0]?.agentId ?? null;
    const [agent, safety] = await Promise.all([
      agentId === null ? null : agentOf(world, agentId, address),
      isCellCode(world.cell, code) ? readSafety(world, world.cell.account(address)) : null,
    ]);

    return {
      aid: aidOf(world.chainId, address),
      isContract: code !== "0x",
      agent,
      liveness,
      record: record?.kind === "agent" ? { ...record, displayName: record.descriptor?.displayName ?? null } : null,
      standing: standing?.assertionId ? standing : null,
      safety,
    };
  },
});

async function agentOf({ identity: { registry } }: World, agentId: bigint, anchor: Address) {
  const [owner, agentURI] = await Promise.all([
    registry.read("ownerOf", [agentId]),
    registry.read("tokenURI", [agentId]),
  ]);
  return { agentId, registry: registry.address, owner, isOwner: isAddressEqual(owner, anchor), agentURI };
}
