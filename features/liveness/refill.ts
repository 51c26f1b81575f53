import { z } from "zod";
import { inEther, max, min } from "../../core/amounts.ts";
import { OPERATOR_GAS } from "../../core/cell/caps.ts";
import { FogaError } from "../../core/errors.ts";
import { attemptAt } from "../../core/store/attempts.ts";
import { DAY } from "../../core/time.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address, wei } from "../../node/fields.ts";

export type Gas = Awaited<ReturnType<typeof gasOf>>;

/** The operator is topped up to a day's gas when it holds less than half of that. */
export async function gasOf(cell: Cell) {
  const { chain, account, config } = cell;
  const [held, capital, [cap, drawnToday]] = await Promise.all([
    chain.reader.balance(config.identity.operator),
    chain.reader.balance(cell.address),
    account.read("budgetOf", [OPERATOR_GAS]),
  ]);
  const full = config.policy.budget.dailyGasWei;
  const allowed = max(0n, cap - drawnToday);
  const isLow = held < full / 2n;
  const available = min(full - held, allowed, capital);
  // Less than this would hardly pay for the transaction that brings it.
  const refill = isLow && available >= full / 10n ? available : 0n;
  return { held, capital, allowed, isLow, refill };
}

export const describeGas = ({ held, capital, allowed }: Gas) =>
  `The operator holds ${inEther(held)}. The account holds ${inEther(capital)}, and may give it ${inEther(allowed)} more today.`;

export const operatorRefill = write({
  name: "operator_refill",
  title: "Refill the operator's gas",
  description:
    "Tops the operator's key up to a day's gas from the cell's account, within the account's cap, when it holds less than half of that. A running node does this by itself.",
  ercs: [],
  visibility: "operator",
  input: z.strictObject({}),
  output: z.object({ operator: address, amountWei: wei, txHash: z.string() }),

  async jobIdOf(_input, { cell: { chain, store } }) {
    const { timestamp } = await chain.reader.block();
    return attemptAt(store.jobs, `operator_refill:${timestamp / DAY}`, () => false);
  },

  async plan(_input, { cell }) {
    const gas = await gasOf(cell);
    if (gas.refill === 0n)
      throw new FogaError(`No refill is ${gas.isLow ? "possible" : "needed"}. ${describeGas(gas)}`);

    const terms = { operator: cell.config.identity.operator, amountWei: gas.refill };
    return { terms, effects: { kind: "derisk", isDue: true } };
  },

  *flow({ amountWei }, { cell, by }) {
    yield { by, calls: { refill: cell.account.call("topUpOperator", [amountWei]) } };
  },

  conclude: async (terms, { txHash }) => ({ ...terms, txHash }),
  preview: (terms) => ({ ...terms, txHash: "0x" }),
});
