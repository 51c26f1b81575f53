import type { Address } from "viem";
import type { Cell } from "../../node/cell.ts";
import { forNow, Refusal } from "../../node/gate.ts";
import { type AgentView, agentOf } from "./view.ts";

/** For a plan that would rely on an agent, or on a wallet's agent: refuses one that `policy.peers` does not trust. */
export async function requireReputation(cell: Cell, whom: AgentView | Address): Promise<void> {
  const { minRaters, minScore } = cell.config.policy.peers;
  if (minRaters === 0 && minScore === 0) return;
  if (!cell.config.groups.includes("peers")) {
    throw new Refusal(
      "policy",
      "policy.peers asks for a reputation, which is known only while the group peers is open.",
    );
  }

  await cell.follower.current();
  const agent = typeof whom === "string" ? await agentOf(cell.store.db, whom) : whom;
  if (agent === undefined)
    throw new Refusal("policy", forNow(`${whom} is no agent's wallet, so it has no reputation.`));

  const { raters, score } = agent.reputation;
  if (raters >= minRaters && (score ?? 0) >= minScore) return;
  const has = `Agent ${agent.agentId} has a score of ${score ?? 0} from ${raters} payers`;
  throw new Refusal("policy", forNow(`${has}, and policy.peers asks for ${minScore} from ${minRaters}.`));
}
