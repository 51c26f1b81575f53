import type { Address } from "viem";
import { z } from "zod";
import { max, min, sum } from "../../core/amounts.ts";
import { ETHER } from "../../core/cell/caps.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { swarmAccountAt } from "../../core/standards/swarms/contracts.ts";
import { balanceIn } from "../../core/tokens/token.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { findTender } from "../market/queries.ts";
import { type Part, parts, payment, tryPayments } from "./payments.ts";
import { bookPayouts, payoutsOf } from "./payouts.ts";
import { requireSwarm, swarmId, workOf } from "./queries.ts";
import { divide } from "./shares.ts";
import type { IndexedSwarm } from "./tables.ts";

/** What each member lacks of its share, as far as `held` goes. Anything that is no reward is the lead's. */
async function owedOf(cell: Cell, swarm: IndexedSwarm, asset: Address, held: bigint): Promise<Part[]> {
  const work = await workOf(cell.store, swarm);
  const shares = work?.submission.status === "Accepted" && work.tender.terms.asset === asset && work.shares;
  if (!shares) return [{ account: cell.address, amount: held }];

  await bookPayouts(cell, swarm, (await cell.follower.current()).number);
  const payouts = (await payoutsOf(cell, swarm)).filter((paid) => paid.asset === asset);
  const got = (account: Address) => sum(payouts.filter((paid) => paid.account === account).map(({ amount }) => amount));

  let left = held;
  return divide(held + sum(shares.map(({ account }) => got(account))), shares).map(({ account, amount: share }) => {
    const amount = min(left, max(0n, share - got(account)));
    left -= amount;
    return { account, amount };
  });
}

export const swarmRecover = write({
  name: "swarm_recover",
  title: "Pay out what an ended swarm still holds",
  description:
    "For the owner of a swarm's lead: pays each member what it lacks of its share, from the account of a swarm that " +
    "has ended. What is no reward goes to the cell.",
  ercs: [8447],
  visibility: "operator",
  admin: "owner",
  isWayOut: true,
  input: z.strictObject({
    swarmId,
    asset: address.optional().describe("A token, or zero for ether. By default the reward's."),
    to: address.optional().describe("Send all of it here instead, as for a member who cannot be paid."),
  }),
  output: z.object({
    asset: address.describe("Zero for ether."),
    paid: parts,
    undelivered: parts.describe("Refused by the member or the token."),
    ...sent,
  }),
  jobIdOf: recurring("swarm_recover"),

  async plan({ swarmId: id, asset: named, to }, { cell }) {
    const swarm = await requireSwarm(cell, id);
    const { account, tokenId, state, initiator } = swarm;
    if (initiator !== cell.address) throw new FogaError(`This cell did not lead swarm ${id}. ${initiator} formed it.`);
    if (state !== "DISSOLVED") {
      throw new FogaError(`Swarm ${id} has not ended.`, { next: "swarm_share pays out its reward, and ends it." });
    }

    const asset = named ?? (tokenId === null ? null : await findTender(cell.store, tokenId))?.terms.asset ?? ETHER;
    const held = account === null ? 0n : await balanceIn(cell.world.reader, asset, account);
    if (account === null || held === 0n) {
      throw new FogaError(`The swarm's account holds ${asset === ETHER ? "no ether" : `none of ${asset}`}.`);
    }

    const due = to ? [{ account: to, amount: held }] : await owedOf(cell, swarm, asset, held);
    const { sure, doubtful, refused: undelivered } = await tryPayments(cell, account, asset, due);
    const paid = [...sure, ...doubtful];
    if (paid.length === 0) {
      throw new FogaError(`${undelivered.map((part) => part.account).join(", ")} cannot be paid.`, {
        next: "Try again later, or name another address as `to`.",
      });
    }
    return { terms: { account, asset, paid, undelivered }, effects: {} };
  },

  *flow({ account, asset, paid }, { key, cell }): Flow<void> {
    const recoveries = paid.map((part, index) => {
      const { to = part.account, value, data } = payment(cell, asset, part);
      return [`pay${index}`, swarmAccountAt(cell.world.reader, account).call("recover", [to, value, data])];
    });
    yield { by: key, calls: Object.fromEntries(recoveries) };
  },

  conclude: async ({ account: _, ...told }, done) => ({ ...told, ...sentBy(done) }),
  preview: ({ account: _, ...told }, { jobId }) => ({ ...told, ...unsent(jobId) }),
});
