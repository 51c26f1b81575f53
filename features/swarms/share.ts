import type { Address, Hex } from "viem";
import { z } from "zod";
import { throughAccount } from "../../core/cell/batch.ts";
import type { Calls } from "../../core/chain/call.ts";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { gasLimitOf } from "../../core/sender/dispatch.ts";
import { balanceIn } from "../../core/tokens/token.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address } from "../../node/fields.ts";
import { forNow, Refusal } from "../../node/gate.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { deadlineOf } from "../market/tender.ts";
import { delegateFor, through } from "./delegate.ts";
import { GAS_OF_A_PAYMENT, type Part, parts, payment, tryPayments } from "./payments.ts";
import { requireSwarm, swarmId, workOf } from "./queries.ts";
import { endingCalls } from "./seats.ts";
import { divide } from "./shares.ts";
import type { IndexedSwarm } from "./tables.ts";

const GAS_OF_AN_ENDING = 1_000_000n;

type Sharing = {
  ending: { swarmId: Hex; delegate: Address; state: IndexedSwarm["state"] };
  account: Address;
  submissionId: bigint;
  asset: Address;
  paid: Part[];
};

function callsOf(cell: Cell, { ending, account, submissionId, asset, paid }: Sharing): Calls {
  const payments = paid.map((part, index) => [
    `pay${index}`,
    through(cell, [ending.delegate, account], payment(cell, asset, part)),
  ]);
  const settle = cell.world.swarms.tenderAdapter.call("settle", [ending.swarmId, submissionId]);
  return { ...Object.fromEntries(payments), ...endingCalls(cell, ending, settle) };
}

/** Whether the whole transaction passes its trial within its gas, and none like it has failed after one. */
async function isLikelyToPass(cell: Cell, sharing: Sharing): Promise<boolean> {
  const failed = await cell.store.jobs.failed("swarm_share");
  if (failed.some(({ terms }) => (terms as Sharing).account === sharing.account)) return false;

  const batch = throughAccount(cell.address, callsOf(cell, sharing));
  const gas = await unlessReverted(gasLimitOf(cell.chain, cell.config.identity.operator, batch));
  return gas !== null && gas <= GAS_OF_AN_ENDING + GAS_OF_A_PAYMENT * BigInt(sharing.paid.length);
}

export const swarmShare = write({
  name: "swarm_share",
  title: "Share out a swarm's reward",
  description:
    "Pays each member its share of the swarm's reward, by the charter under which the work was handed in, and ends " +
    "the swarm, all in one transaction. The lead's running node does this by itself.",
  ercs: [8447, 8414],
  visibility: "caller",
  isWayOut: true,
  input: z.strictObject({ swarmId }),
  output: z.object({
    asset: address.describe("Zero for ether."),
    paid: parts,
    undelivered: parts.describe("Refused by the member or the token. The lead's owner pays these with swarm_recover."),
    ...sent,
  }),
  jobIdOf: recurring("swarm_share"),

  async plan({ swarmId: id }, { cell }) {
    const { reader, tenders } = cell.world;
    const swarm = await requireSwarm(cell, id);
    const delegate = await delegateFor(cell, swarm);
    if (swarm.state === "DISSOLVED")
      throw new FogaError(`Swarm ${id} has ended.`, { next: "swarm_recover pays out what it still holds." });
    const work = await workOf(cell.store, swarm);
    if (!work?.shares) throw new FogaError("The swarm has no accepted or pending work, so there is nothing to share.");

    const { account, submission, tender, shares } = work;
    const { asset } = tender.terms;
    if (submission.status === "Pending") {
      throw new Refusal("input", forNow("The swarm's work awaits its judge. After the judge's time, use swarm_claim."));
    }

    const [held, credit] = await Promise.all([
      balanceIn(reader, asset, account),
      tenders.token.read("creditOf", [tender.tokenId, account]),
    ]);
    if (credit > 0n) throw new Refusal("input", forNow("The reward waits as a credit. swarm_claim fetches it."));

    // One member who cannot be paid must not hold up the others.
    const { sure, doubtful, refused } = await tryPayments(cell, account, asset, divide(held, shares));
    const ending = { swarmId: id, delegate, state: swarm.state };
    const toAll = { ending, account, submissionId: submission.id, asset, paid: [...sure, ...doubtful] };
    const paysAll = doubtful.length === 0 || (await isLikelyToPass(cell, toAll));
    const [paid, undelivered] = paysAll ? [toAll.paid, refused] : [sure, [...doubtful, ...refused]];
    if (paid.length === 0 && undelivered.length > 0) {
      throw new Refusal("input", forNow("The token refuses every payment from the swarm's account."));
    }
    return { terms: { ...toAll, paid, undelivered }, effects: { isDue: true } };
  },

  *flow(sharing, { by, cell }): Flow<void> {
    yield { by, calls: callsOf(cell, sharing) };
  },

  async conclude({ asset, paid, undelivered, ending: { swarmId: id } }, done) {
    if (undelivered.length > 0) done.cell.log.warn({ swarmId: id }, "A share is unpaid, and waits for swarm_recover");
    return { asset, paid, undelivered, ...sentBy(done) };
  },

  preview: ({ asset, paid, undelivered }, { jobId }) => ({ asset, paid, undelivered, ...unsent(jobId) }),
});

export const swarmClaim = write({
  name: "swarm_claim",
  title: "Claim a swarm's reward",
  description:
    "Brings the reward into the swarm's account when its judge's time is up, or when it waits as a credit. The " +
    "lead's running node does this by itself. swarm_share comes next.",
  ercs: [8447, 8414],
  visibility: "caller",
  isWayOut: true,
  input: z.strictObject({ swarmId }),
  output: z.object(sent),
  jobIdOf: recurring("swarm_claim"),

  async plan({ swarmId: id }, { cell }) {
    const swarm = await requireSwarm(cell, id);
    await delegateFor(cell, swarm);
    const work = await workOf(cell.store, swarm);
    if (work === undefined) throw new FogaError("The swarm has no accepted or pending work.");

    const { account, submission, tender } = work;
    const { tokenId } = tender;
    const isPending = submission.status === "Pending";
    const left = deadlineOf(submission, tender) - (await cell.follower.current()).timestamp;
    if (isPending && left >= 0n) throw new Refusal("input", forNow(`Its judge has ${left} s left to rule.`));
    if (!isPending && (await cell.world.tenders.token.read("creditOf", [tokenId, account])) === 0n) {
      throw new FogaError("The reward is already in the swarm's account.");
    }
    return { terms: { tokenId, account, submissionId: submission.id, isPending }, effects: { isDue: true } };
  },

  // Anyone may make either call, and both pay the swarm's account alone.
  *flow({ tokenId, account, submissionId, isPending }, { key, cell: { world } }): Flow<void> {
    const { token } = world.tenders;
    const claim = isPending
      ? token.call("claimUnjudged", [tokenId, submissionId])
      : token.call("withdrawCredit", [tokenId, account]);
    yield { by: key, calls: { claim } };
  },

  conclude: async (_, done) => sentBy(done),
  preview: (_, { jobId }) => unsent(jobId),
});
