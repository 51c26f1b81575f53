import type { Address } from "viem";
import { z } from "zod";
import { ETHER } from "../../core/cell/caps.ts";
import { type Call, type Calls, transfer } from "../../core/chain/call.ts";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { balanceIn, erc20At } from "../../core/tokens/token.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address, integer } from "../../node/fields.ts";
import { forNow, Refusal } from "../../node/gate.ts";
import { recurring } from "../../node/recurring.ts";
import { deadlineOf } from "../market/tender.ts";
import { sent, sentBy, unsent } from "../tenders/common.ts";
import { delegateFor, through } from "./delegate.ts";
import { requireSwarm, swarmId, workOf } from "./queries.ts";
import { endingCalls } from "./seats.ts";
import { divide, isPaid } from "./shares.ts";

/** Enough to receive a payment. Sharing is beyond the budget, so a member must not be able to make it dear. */
const GAS_OF_A_PAYMENT = 300_000n;

const parts = z.array(z.object({ account: address, amount: integer }));

const payment = ({ world }: Cell, asset: Address, { account, amount }: z.output<typeof parts>[number]): Call =>
  asset === ETHER ? transfer(account, amount) : erc20At(world.reader, asset).call("transfer", [account, amount]);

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
    undelivered: parts.describe("Refused by the member or the token. The lead's owner can recover these."),
    ...sent,
  }),
  jobIdOf: recurring("swarm_share"),

  async plan({ swarmId: id }, { cell }) {
    const { reader, tenders } = cell.world;
    const swarm = await requireSwarm(cell, id);
    const delegate = await delegateFor(cell, swarm);
    if (swarm.state === "DISSOLVED") throw new FogaError(`Swarm ${id} has ended.`);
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
    const due = divide(held, shares).filter(({ amount }) => amount > 0n);
    const trials = await Promise.all(
      due.map((part) =>
        unlessReverted(reader.call({ ...payment(cell, asset, part), from: account, gas: GAS_OF_A_PAYMENT })),
      ),
    );
    const paid = due.filter((_, index) => isPaid(trials[index] ?? null));
    const undelivered = due.filter((part) => !paid.includes(part));
    if (paid.length === 0 && undelivered.length > 0) {
      throw new Refusal("input", forNow("The token refuses every payment from the swarm's account."));
    }
    const ending = { swarmId: id, delegate, state: swarm.state };
    return {
      terms: { ending, account, submissionId: submission.id, asset, paid, undelivered },
      effects: { isDue: true },
    };
  },

  *flow({ ending, account, submissionId, asset, paid }, { by, cell }): Flow<void> {
    const payments: Calls = Object.fromEntries(
      paid.map((part, index) => [`pay${index}`, through(cell, [ending.delegate, account], payment(cell, asset, part))]),
    );
    const settle = cell.world.swarms.tenderAdapter.call("settle", [ending.swarmId, submissionId]);
    yield { by, calls: { ...payments, ...endingCalls(cell, ending, settle) } };
  },

  async conclude({ asset, paid, undelivered, account }, done) {
    if (undelivered.length > 0) done.cell.log.warn({ account }, "A share stays in the swarm's account, for the owner");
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
