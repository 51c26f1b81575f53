import { getAddress } from "viem";
import { max } from "../../core/amounts.ts";
import { ETHER } from "../../core/cell/caps.ts";
import { quoteFees } from "../../core/sender/fees.ts";
import type { Context, Write } from "../capability.ts";
import type { Effects, Proposal, Spends } from "../gate.ts";
import { leaseFor } from "../governance/lease-gate.ts";
import { entriesOf, totalOf } from "../governance/uses.ts";
import type { Rehearsal } from "./acting.ts";

const GAS_PER_STEP = 300_000n;

type Asked = Pick<Proposal, "capability" | "input" | "isAct" | "model" | "earlier">;

/** Gathers what the gates judge. Calls built for another account take nothing of the cell's, and have no effects. */
export async function proposalOf(
  asked: Asked,
  declared: Effects,
  rehearsal: Rehearsal,
  context: Context,
): Promise<Proposal> {
  const { signer, isGovernance } = asked.capability;
  const { stage, acting } = rehearsal;
  const isOwn = acting.by.address === context.cell.address;
  const effects = isOwn ? declared : {};
  const spends = spendsOf(effects);

  const { hosts = [], commands = [], tools = [], isOutsideRun = false, leavesNoTrace } = effects;
  const lasting = [entriesOf(spends), tools, ...(leavesNoTrace ? [] : [hosts, commands])];
  const isIrreversible = stage !== undefined || isOutsideRun || lasting.some(({ length }) => length > 0);
  const unleased = {
    ...asked,
    ...(isOwn ? await feesOf(asked.capability, effects, rehearsal) : NO_FEES),
    effects,
    spends,
    isIrreversible,
    calls: stage?.calls ?? {},
    later: stage?.later ?? [],
    isThroughAccount: stage
      ? stage.by.address === context.cell.address
      : isOwn && signer === "operator" && !isGovernance,
  };
  return { ...unleased, lease: await leaseFor(unleased, context) };
}

function spendsOf({ value = 0n, tokens = {} }: Effects): Spends {
  const paid = entriesOf({ ...tokens, [ETHER]: value }).filter(([, amount]) => amount > 0n);
  return totalOf(paid.map(([asset, amount]) => ({ [getAddress(asset)]: amount })));
}

const NO_FEES = { fees: 0n, likelyFees: 0n };

/** The chain's own estimate sizes the reserve, since the same call can cost several times more on another chain. */
async function feesOf(
  { signer }: Write,
  effects: Effects,
  { acting, stage, gas: estimated = GAS_PER_STEP }: Rehearsal,
) {
  const gas = max(effects.gas ?? 0n, stage ? estimated + GAS_PER_STEP * BigInt(stage.later?.length ?? 0) : 0n);
  if (signer !== "operator" || gas === 0n) return NO_FEES;

  // The quote allows for twice the base fee, so the present price is halfway from the tip to it.
  const { maxFeePerGas, maxPriorityFeePerGas } = await quoteFees(acting.cell.chain);
  return { fees: gas * maxFeePerGas, likelyFees: (gas * (maxFeePerGas + maxPriorityFeePerGas)) / 2n };
}
