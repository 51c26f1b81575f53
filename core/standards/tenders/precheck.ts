import type { Address } from "viem";
import { inEther } from "../../amounts.ts";
import { safetyOf } from "../../cell/status.ts";
import type { World } from "../../world/world.ts";
import { stateOf } from "../liveness/anchor.ts";
import { HASHLOCK_PROFILE } from "./hashlock.ts";
import { readTender, type Tender } from "./tender.ts";

/** One condition for taking a tender, with what was found. */
export type Finding = {
  gate: string;
  ok: boolean;
  reason: string;
  /** A failure that can still end, as when the demander has yet to pay in. */
  isPassing?: boolean;
};

type Worker = {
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
      reason: `The operator holds ${inEther(gas)} and needs ${inEther(gasFloor)}.`,
    },
    ...examineTerms(tender, { toSubmit: timeNeeded, toSettle: timeNeeded }),
    {
      gate: "task",
      ok: tender.task !== null,
      reason: tender.task
        ? "The task is what the token commits to."
        : "The URI holds no task that the token commits to.",
    },
    examineAcceptance(tender),
  ];
  const warnings = tender.frozen ? [] : ["The task is not frozen, so its publisher can still change it."];
  return { ok: findings.every(({ ok }) => ok), findings, warnings, tender };
}

/** The seconds that a worker wants left before each deadline. */
type TimeNeeded = { toSubmit: bigint; toSettle: bigint };

/** Whether a tender can still pay one more worker. */
export function examineTerms(tender: Tender, timeNeeded: TimeNeeded): Finding[] {
  const { terms, completions, pending, escrow, cancelled } = tender;
  const isBelowLimit = (count: bigint) => terms.maxCompletions === 0n || count < terms.maxCompletions;
  const needed = (pending + 1n) * terms.rewardPerCompletion;

  return [
    { gate: "cancelled", ok: !cancelled, reason: cancelled ? "The tender is cancelled." : "The tender stands." },
    { gate: "deadline", ...examineDeadlines(tender, timeNeeded) },
    {
      gate: "completions",
      ok: isBelowLimit(completions + pending),
      reason: `Of ${terms.maxCompletions || "unlimited"} completions, ${completions} are paid and ${pending} pending.`,
      isPassing: isBelowLimit(completions),
    },
    {
      gate: "escrow",
      ok: escrow >= needed,
      reason: `The vault holds ${escrow}, and one more reward needs ${needed}.`,
      isPassing: true,
    },
  ];
}

/** A deadline of zero is none. Nothing can be submitted once it is too late to settle. */
function examineDeadlines({ terms, block }: Tender, { toSubmit, toSettle }: TimeNeeded): Omit<Finding, "gate"> {
  for (const [step, deadline, needed] of [
    ["submit", terms.submitBy || terms.settleBy, toSubmit],
    ["settle", terms.settleBy, toSettle],
  ] as const) {
    const left = deadline - block.timestamp;
    if (deadline === 0n || left >= needed) continue;
    const reason =
      left < 0n ? `The time to ${step} is over.` : `${left} s are left to ${step}, and ${needed} are needed.`;
    return { ok: false, reason };
  }
  return { ok: true, reason: "There is time enough." };
}

/** A demander can promise one answer in the task and commit to another, to none, or to another authority. */
export function examineAcceptance({ task, hashlock, acceptanceAuthority }: Tender): Finding {
  const gate = "acceptance";
  if (hashlock === null) {
    return task?.acceptance.mode === "verifier"
      ? { gate, ok: false, reason: `The task names a verifier, but ${acceptanceAuthority} is none that we know.` }
      : { gate, ok: true, reason: `The work is judged by ${acceptanceAuthority}.` };
  }
  if (task?.acceptance.profile !== HASHLOCK_PROFILE) {
    return {
      gate,
      ok: false,
      reason: `The authority is a hashlock, but the task's profile is not ${HASHLOCK_PROFILE}.`,
    };
  }
  if (hashlock.answerHash === null) return { gate, ok: false, reason: "No answer is committed yet.", isPassing: true };
  return task.acceptance.answerHash === hashlock.answerHash
    ? { gate, ok: true, reason: "The committed answer is the one that the task names." }
    : { gate, ok: false, reason: "The committed answer is not the one that the task names." };
}
