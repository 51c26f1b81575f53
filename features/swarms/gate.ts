import type { Address } from "viem";
import { sum } from "../../core/amounts.ts";
import { ETHER } from "../../core/cell/caps.ts";
import type { CellStore } from "../../core/store/store.ts";
import { DAY } from "../../core/time.ts";
import { inUnits } from "../../core/tokens/amounts.ts";
import { type Asset, assetAt } from "../../node/assets.ts";
import type { Cell } from "../../node/cell.ts";
import { forNow, type Gate, Refusal } from "../../node/gate.ts";
import { ownWork } from "../market/queries.ts";
import type { IndexedTender } from "../market/tender.ts";
import { swarmRows, swarmsIn, workOf } from "./queries.ts";
import { divide, type Share, shareOf } from "./shares.ts";

/** The part of a reward that the cell would earn for other members. `now` is the chain's time. */
type Ceded = { asset: Asset; amount: bigint; now: bigint };

declare module "../../node/gate.ts" {
  interface Effects {
    ceded?: Ceded;
  }
}

const othersPart = (cell: Address, reward: bigint, shares: readonly Share[]) => reward - shareOf(cell, reward, shares);

/** The effects of promising these shares of a tender's reward. */
export async function ceding(cell: Cell, { terms }: Pick<IndexedTender, "terms">, shares: readonly Share[]) {
  const [asset, { timestamp: now }] = await Promise.all([assetAt(cell, terms.asset), cell.follower.current()]);
  if (!asset)
    throw new Refusal("policy", `The tender pays in the token ${terms.asset}, which policy.tokens does not name.`);

  const reward = terms.rewardPerCompletion;
  const parts = divide(reward, shares).map(({ account, amount }) => `${inUnits(amount, asset)} to ${account}`);
  const ceded: Ceded = { asset, now, amount: othersPart(cell.address, reward, shares) };
  return { ceded, says: `Of the reward it promises ${parts.join(", ")}.` };
}

/**
 * A swarm's reward never enters the cell, so no cap sees the shares leave. They are held to the cell's limits when it
 * promises them, since afterwards they are owed.
 */
export const sharesGate: Gate = {
  name: "shares",

  async admit({ effects: { ceded } }, store, cell) {
    if (ceded === undefined) return undefined;
    const { asset, amount } = ceded;
    const setting = (name: string) => (asset.address === ETHER ? `${name}Wei` : `policy.tokens.${asset.name}.${name}`);
    const asked = `The other members would get ${inUnits(amount, asset)}`;
    if (amount > asset.perOperation) {
      return `${asked}, which is over the ${inUnits(asset.perOperation, asset)} of ${setting("perOperationValue")}.`;
    }

    const promised = await promisedToday(cell, store, ceded);
    if (promised + amount <= asset.daily) return undefined;
    const reason =
      `${asked}, beside ${inUnits(promised, asset)} promised in the last 24 hours. ` +
      `${setting("dailyValue")} allows ${inUnits(asset.daily, asset)}.`;
    return amount <= asset.daily ? forNow(reason) : reason;
  },
};

async function promisedToday({ address }: Cell, store: CellStore, { asset, now }: Ceded): Promise<bigint> {
  const own = [...(await ownWork(store, address, "Accepted")), ...(await ownWork(store, address, "Pending"))];
  const accounts = own.flatMap(({ fulfiller, submittedAt }) => (submittedAt > now - DAY ? fulfiller : []));
  const led = await swarmsIn(
    swarmRows(store)
      .where("initiator", "=", address)
      .where("account", "in", [address, ...accounts]),
  );
  const handedIn = (await Promise.all(led.map((swarm) => workOf(store, swarm)))).map((work) =>
    work?.tender.terms.asset === asset.address
      ? othersPart(address, work.tender.terms.rewardPerCompletion, work.shares ?? [])
      : 0n,
  );
  const underWay = (await store.jobs.open()).map(({ terms }) => {
    const { ceded } = (terms ?? {}) as { ceded?: Ceded };
    return ceded?.asset.address === asset.address ? ceded.amount : 0n;
  });
  return sum([...handedIn, ...underWay]);
}
