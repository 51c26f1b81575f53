import type { Address } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import type { Reading } from "../../core/standards/identity/read-registration.ts";
import { decode } from "../../core/store/encoding.ts";
import type { Database } from "../../core/store/schema.ts";
import type { Cell } from "../../node/cell.ts";
import { address, integer } from "../../node/fields.ts";
import { peersOf } from "./tables.ts";

export const reputationView = z
  .object({
    score: z.number().nullable().describe("0 to 100, with one voice for each payer; null without a rating"),
    ratings: z.number(),
    raters: z.number(),
  })
  .describe("Only from feedback whose payment is on chain");

export const agentView = z.object({
  agentId: integer,
  owner: address,
  wallet: address.nullable().describe("The account that works and is paid as this agent"),
  name: z.string(),
  description: z.string(),
  services: z.array(z.object({ name: z.string(), endpoint: z.string(), version: z.string() })),
  skills: z.array(z.string()).describe("Those that its file claims"),
  takesX402: z.boolean(),
  isActive: z.boolean(),
  oddities: z.array(z.string()).describe("Where its file departs from the standard"),
  unreadable: z.string().nullable().describe("Why its file is not known"),
  reputation: reputationView,
});

export type AgentView = z.output<typeof agentView>;

const UNKNOWN = {
  name: "",
  description: "",
  services: [],
  skills: [],
  takesX402: false,
  isActive: false,
  oddities: [],
};

/** Newest first. */
export async function agentsWith(db: Database, ids: readonly number[]): Promise<AgentView[]> {
  if (ids.length === 0) return [];
  const rows = await peersOf(db)
    .selectFrom("agents")
    .leftJoin("peer_reputations", "peer_reputations.id", "agents.id")
    .select(["agents.id", "owner", "wallet", "reading", "score", "ratings", "raters"])
    .where("agents.id", "in", ids)
    .orderBy("agents.id", "desc")
    .execute();

  return rows.map(({ id, owner, wallet, score, ratings, raters, ...row }) => {
    const reading = decode<Reading>(row.reading);
    const file =
      "problem" in reading
        ? { ...UNKNOWN, unreadable: reading.problem }
        : { ...reading.registration, unreadable: null };
    return {
      agentId: BigInt(id),
      owner,
      wallet,
      ...file,
      reputation: { score, ratings: ratings ?? 0, raters: raters ?? 0 },
    };
  });
}

/** The oldest agent that has this wallet now. */
export async function agentOf(db: Database, wallet: Address): Promise<AgentView | undefined> {
  const oldest = peersOf(db).selectFrom("agents").select("id").where("wallet", "=", wallet).orderBy("id").limit(1);
  return (
    await agentsWith(
      db,
      (await oldest.execute()).map(({ id }) => id),
    )
  )[0];
}

/** An agent that a caller names. It may have registered since the last poll, so a miss looks again. */
export async function requireAgent({ follower, store }: Cell, agentId: bigint): Promise<AgentView> {
  for (const look of [follower.current, follower.catchUp]) {
    await look();
    const [agent] = await agentsWith(store.db, [Number(agentId)]);
    if (agent) return agent;
  }
  throw new FogaError(`There is no agent ${agentId}.`, { next: "agent_search names those that there are." });
}
