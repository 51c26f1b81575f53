import { type Address, formatEther } from "viem";
import { safetyOf } from "../../cell/status.ts";
import type { World } from "../../world/world.ts";
import { stateOf } from "../liveness/anchor.ts";
import { HASHLOCK_PROFILE } from "./hashlock.ts";
import { readTender, type Tender } from "./tender.ts";

/** One condition for taking a tender, with what was found. */
export type Finding = { gate: string; ok: boolean; reason: string };

export type Worker = {
  account: Address;
  operator: Address;
  /** The least that the operator must hold for gas, in wei. */
  gasFloor: bigint;
  /** The seconds that the work needs before a deadline. */
  timeNeeded: bigint;
};

/**
 * Whether a cell can take a tender, asked before it does the work, and all at one block. It tells every reason at
 * once; the last word is the simulation of the real calls.
 */
export async function precheck(
  world: Pick<World, "reader" | "tenders" | "liveness" | "cell">,
  tokenId: bigint,
  { account, operator, gasFloor, timeNeeded }: Worker,
) {
  const tender = await readTender(world.tenders, tokenId);
  const { number } = tender.block;
  const [state, { verdict }, gas] = await Promise.all([
    stateOf(world.liveness.registry.at(number), account),
    safetyOf(world.cell.account(account).at(number)),
    world.reader.at(number).balance(operator),
  ]);

  const findings: Finding[] = [
    { gate: "anchor", ok: state === "ACTIVE", reason: `The cell is ${state}.` },
    { gate: "safety", ok: verdict === "Satisfied", reason: `The safety verdict is ${verdict}.` },
    {
      gate: "gas",
      ok: gas >= gasFloor,
      reason: `The operator holds ${formatEther(gas)} ETH and needs ${formatEther(gasFloor)}.`,
    },
    ...examineTender(tender, timeNeeded),
  ];
  const warnings = tender.frozen ? [] : ["The task is not frozen, so its publisher can still change it."];
  return { ok: findings.every(({ ok }) => ok), findings, warnings, tender };
}

/** The conditions that hold or fail for every worker alike. */
function examineTender(tender: Tender, timeNeeded: bigint): Finding[] {
  const { terms, pending, escrow, cancelled, task } = tender;
  const taken = tender.completions + pending;
  const needed = (pending + 1n) * terms.rewardPerCompletion;
  // A submission's deadline is never the later one, and zero stands for none.
  const deadline = terms.submitBy || terms.settleBy;
  const timeLeft = deadline - tender.block.timestamp;

  return [
    { gate: "cancelled", ok: !cancelled, reason: cancelled ? "The tender is cancelled." : "The tender stands." },
    {
      gate: "deadline",
      ok: deadline === 0n || timeLeft >= timeNeeded,
      reason: deadline === 0n ? "There is no deadline." : `${timeLeft} s are left, and the work needs ${timeNeeded}.`,
    },
    {
      gate: "completions",
      ok: terms.maxCompletions === 0n || taken < terms.maxCompletions,
      reason: `${taken} of ${terms.maxCompletions || "unlimited"} completions are paid or reserved.`,
    },
    { gate: "escrow", ok: escrow >= needed, reason: `The vault holds ${escrow}, and one more reward needs ${needed}.` },
    {
      gate: "task",
      ok: task !== null,
      reason: task ? "The task is what the token commits to." : "The URI holds no task that the token commits to.",
    },
    { gate: "acceptance", ...examineAcceptance(tender) },
  ];
}

/** A demander can promise one answer in the task and commit to another, to none, or to another authority. */
function examineAcceptance({ task, hashlock, acceptanceAuthority }: Tender): Omit<Finding, "gate"> {
  if (hashlock === null) {
    return task?.acceptance.mode === "verifier"
      ? { ok: false, reason: `The task names a verifier, but ${acceptanceAuthority} is none that we know.` }
      : { ok: true, reason: `The work is judged by ${acceptanceAuthority}.` };
  }
  if (hashlock.answerHash === null) return { ok: false, reason: "No answer is committed yet." };
  return task?.acceptance.profile === HASHLOCK_PROFILE && task.acceptance.answerHash === hashlock.answerHash
    ? { ok: true, reason: "The committed answer is the one that the task names." }
    : { ok: false, reason: "The committed answer is not the one that the task names." };
}
