import type { Cell } from "../../node/cell.ts";
import { Refusal } from "../../node/gate.ts";
import type { Watcher } from "../../node/watchers/watcher.ts";
import { describeGas, type Gas, gasOf } from "./refill.ts";

const IS_SHORT = "liveness.operator-is-short";
/** In seconds. Ether that someone sends to help leaves no log. */
const LOOK_WHILE_SHORT = 300;

/** Keeps the operator in gas. It looks after the account has acted, which is what spends gas, and now and then. */
export const refillWatcher: Watcher = {
  name: "refill",
  contracts: ({ address }) => [address],

  start({ cell, invoke }) {
    let nextLookAt = 0n;

    return async ({ head, logs, isAfresh }) => {
      if (!isAfresh && logs.length === 0 && head.timestamp < nextLookAt) return;

      const before = await gasOf(cell);
      const answer = before.refill > 0n ? await invoke("operator_refill", {}) : undefined;
      const gas = answer ? await gasOf(cell) : before;
      await tellOwner(cell, gas);
      if (answer?.ok === false) throw new Refusal(answer.gate, answer.reason);

      nextLookAt = head.timestamp + BigInt(gas.isLow ? LOOK_WHILE_SHORT : cell.config.runtime.heartbeatEverySeconds);
    };
  },
};

/** The log says it at every look, and the journal once for each shortage. */
async function tellOwner({ store, log, config }: Cell, gas: Gas): Promise<void> {
  const { operator } = config.identity;
  const detail = { operator, reason: describeGas(gas), next: `Send ether to ${operator}.` };
  if (gas.isLow) log.warn(detail, "The operator is short of gas");

  if (gas.isLow === ((await store.facts.get(IS_SHORT)) ?? false)) return;
  if (gas.isLow) await store.journal.append("operator-gas-low", detail);
  await store.facts.set(IS_SHORT, gas.isLow);
}
