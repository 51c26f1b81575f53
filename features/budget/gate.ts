import { inEther, sum } from "../../core/amounts.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import { forNow, type Gate, isSpending, type Objection, type Proposal } from "../../node/gate.ts";
import { type Book, countCommitments, moneyBooks } from "./books.ts";
import { overrunTokens, unpayableTokens } from "./tokens.ts";

export const budgetGate: Gate = {
  name: "budget",

  async check(proposal, { cell, caller }) {
    const { effects, earlier } = proposal;
    const { value = 0n, kind } = effects;
    const { perOperationValueWei } = cell.config.policy.budget;
    if (value > perOperationValueWei) {
      return `${inEther(value)} is over the ${inEther(perOperationValueWei)} that one act may pay (perOperationValueWei).`;
    }
    // A model reads strangers' words, and a cap would only limit how much they could have it pay them each day.
    if (isSpending(proposal) && caller.entrance === "runner" && !cell.config.runtime.model.maySpend) {
      return "The cell's model may earn, but not spend, unless runtime.model.maySpend is set.";
    }
    const unpayable = await unpayableTokens(proposal, cell);
    if (unpayable !== undefined) return unpayable;
    if (value > 0n) return lackOfFunds(cell, value + etherIn(earlier));
    return kind === "commitment" ? lackOfGas(cell) : undefined;
  },

  async admit(proposal, store, cell) {
    const objection = (await lackOfMoney(proposal, store, cell)) ?? (await overrunTokens(proposal, cell, store));
    return objection ?? (proposal.effects.kind === "commitment" ? lackOfRoom(proposal, cell, store) : undefined);
  },
};

const etherIn = (steps: readonly Proposal[]) => sum(steps.map(({ effects }) => effects.value ?? 0n));
const feesIn = (steps: readonly Proposal[]) => sum(steps.map(({ effects, fees }) => (effects.isDue ? 0n : fees)));

async function lackOfFunds({ world, address }: Cell, value: bigint): Promise<Objection | undefined> {
  const held = await world.reader.balance(address);
  if (held >= value) return undefined;
  return forNow(`The cell holds ${inEther(held)}, and this pays ${inEther(value)}. Send ether to ${address}.`);
}

/** What the operator must hold to take on work. */
export const operatorFloor = ({ policy }: Cell["config"]) => policy.budget.dailyGasWei / 4n;

export async function lackOfGas(cell: Cell): Promise<Objection | undefined> {
  const { identity } = cell.config;
  const floor = operatorFloor(cell.config);
  const held = await cell.world.reader.balance(identity.operator);
  if (held >= floor) return undefined;
  return forNow(
    `The operator holds ${inEther(held)}, and needs ${inEther(floor)} (a quarter of dailyGasWei) to take on work. ` +
      `Send ether to ${identity.operator}.`,
  );
}

async function lackOfMoney(proposal: Proposal, store: CellStore, cell: Cell): Promise<Objection | undefined> {
  const steps = [...proposal.earlier, proposal];
  const [value, feesToFit] = [etherIn(steps), feesIn(steps)];
  if (value === 0n && feesToFit === 0n) return undefined;

  const books = await moneyBooks(cell, store);
  return overrun(books.value, value, "dailyValueWei") ?? overrun(books.fees, feesToFit, "dailyGasWei");
}

function overrun({ spentWei, reservedWei, limitWei }: Book, needed: bigint, setting: string): Objection | undefined {
  if (needed === 0n || spentWei + reservedWei + needed <= limitWei) return undefined;
  return {
    reason:
      `This needs ${inEther(needed)} of the ${inEther(limitWei)} that ${setting} allows in 24 hours. ` +
      `${inEther(spentWei)} is spent and ${inEther(reservedWei)} reserved.`,
    // The price of gas can fall, but a payment that is larger than the whole book never fits.
    isPassing: setting === "dailyGasWei" || needed <= limitWei,
  };
}

async function lackOfRoom({ earlier }: Proposal, cell: Cell, store: CellStore): Promise<Objection | undefined> {
  const { maxConcurrentCommitments: limit } = cell.config.policy.budget;
  const planned = earlier.filter(({ effects }) => effects.kind === "commitment");
  const count = (await countCommitments(cell, store)) + planned.length;
  if (count < limit) return undefined;
  return forNow(`The cell has ${count} unsettled commitments, and maxConcurrentCommitments is ${limit}.`);
}
