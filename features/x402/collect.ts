import { z } from "zod";
import { Revert } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { quote } from "../../core/formats/quote.ts";
import { gasLimitOf } from "../../core/sender/dispatch.ts";
import { Undecided } from "../../core/sender/job.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { Refusal } from "../../node/gate.ts";
import { lackOfGas } from "../budget/gate.ts";
import { review } from "./books.ts";
import { findSale, type Sale, timeNow } from "./payments.ts";

/** A payer that is a contract decides what its signature costs to check. */
const MAX_GAS = 1_000_000n;
/** How many looks at the head a facilitator's transaction gets, before the job is left to be taken up again. */
const POLLS = 3;

export const runJobOf = ({ id }: Sale) => `x402:${id}:run`;

/** The call that collects a payment, with the gas that it takes now. The token itself judges signature and funds. */
export async function collectionOf({ chain, config }: Cell, { asset, authorization, signature }: Sale) {
  const { transferOf } = await import("./token.ts");
  const call = transferOf(chain.reader, asset, authorization, signature);
  const gas = await gasLimitOf(chain, config.identity.operator, call).catch((error) => {
    throw error instanceof Revert ? new FogaError(`The token refuses this payment. ${error.message}`) : error;
  });
  if (gas > MAX_GAS) throw new FogaError(`Collecting this payment would take over ${MAX_GAS} gas.`);
  return { to: asset, data: call.data, gas };
}

/** Only a refusal with no transaction is believed. After any other answer, or none, the payment may yet arrive. */
async function askFacilitator({ chain, log }: Cell, url: string, sale: Sale): Promise<void> {
  const [{ HTTPFacilitatorClient }, { SettleError }, { payloadOf, requirementsOf }] = await Promise.all([
    import("@x402/core/http"),
    import("@x402/core/types"),
    import("./wire.ts"),
  ]);
  const { asset, authorization, signature, resource } = sale;
  const accepted = await requirementsOf(chain, asset, authorization.value, authorization.to);
  const payload = payloadOf({ accepted, resource: { url: resource } }, authorization, signature);

  const said = await new HTTPFacilitatorClient({ url }).settle(payload, accepted).catch((error: Error) => {
    if (error instanceof SettleError) return error;
    log.warn({ sale: sale.id, reason: error.name }, "The facilitator gave no answer");
  });
  if (said && !said.transaction && said.errorReason) {
    throw new FogaError(`The facilitator refuses this payment: ${quote(said.errorReason)}.`);
  }
}

async function settleThrough(cell: Cell, facilitator: string, sale: Sale) {
  await askFacilitator(cell, facilitator, sale);
  const settlement = await review(cell, sale);
  if (settlement) return settlement;
  await cell.chain.awaitBlockAfter(cell.chain.pin.block, POLLS);
  return review(cell, sale);
}

export const x402Collect = write({
  name: "x402_collect",
  title: "Collect the payment for a sale",
  description:
    "Settles a buyer's x402 payment, through the facilitator or with the operator's gas. The node does this itself " +
    "after each run that it sells, so you need not.",
  ercs: [3009],
  visibility: "operator",
  isWayOut: true,
  input: z.strictObject({ sale: z.string().max(64).describe("The sale's id") }),
  output: z.object({ txHash: z.string() }),

  async plan({ sale: id }, { cell }) {
    const sale = await findSale(cell.store, id);
    if (sale === undefined) throw new FogaError(`There is no sale ${quote(id)}.`);
    const run = await cell.store.jobs.find(runJobOf(sale));
    if (run && run.status !== "done") throw new FogaError("That sale's run has given no answer, so it is not charged.");

    const call = await collectionOf(cell, sale);
    const isOwn = cell.config.policy.x402.facilitator === undefined;
    const lack = isOwn && (await lackOfGas(cell));
    if (lack) throw new Refusal("budget", lack);
    return { terms: { sale, call: isOwn ? call : undefined }, effects: {} };
  },

  *flow({ call }, { key }): Flow<void> {
    if (call) yield { by: key, calls: { collect: { ...call, value: 0n, links: [] } } };
  },

  async conclude({ sale, call }, { cell }) {
    const facilitator = call ? undefined : cell.config.policy.x402.facilitator;
    const settlement = (await review(cell, sale)) ?? (facilitator && (await settleThrough(cell, facilitator, sale)));
    if (settlement) return { txHash: settlement.txHash };

    const isValid = (await timeNow(cell.chain)) < sale.authorization.validBefore;
    throw isValid ? new Undecided("The payment is not on chain yet.") : new FogaError("The payment has expired.");
  },

  preview: () => ({ txHash: "0x" }),
});
