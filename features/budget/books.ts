import type { Address } from "viem";
import { z } from "zod";
import type { CellStore } from "../../core/store/store.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Cell } from "../../node/cell.ts";
import { wei } from "../../node/fields.ts";
import { modelBook } from "../../node/runner/model-book.ts";
import { ownWork } from "../market/queries.ts";
import { countRuns } from "../skills/runs.ts";

/** A clock that was set back must not hide what was spent. */
const END_OF_TIME = new Date(8.64e15);

export type Book = { spentWei: bigint; reservedWei: bigint; limitWei: bigint };

/** The books of value and fees. What the owner and the guardian send is theirs, and in neither. */
export async function moneyBooks({ config }: Cell, store: CellStore): Promise<{ value: Book; fees: Book }> {
  const { owner, guardian } = config.identity;
  const { dailyValueWei, dailyGasWei } = config.policy.budget;
  const { value, fees, reserved } = await store.spending(new Date(Date.now() - DAY_MS), END_OF_TIME, [owner, guardian]);
  return {
    value: { spentWei: value, reservedWei: reserved.value, limitWei: dailyValueWei },
    fees: { spentWei: fees, reservedWei: reserved.fees, limitWei: dailyGasWei },
  };
}

export const tokenBook = (store: CellStore, token: Address) =>
  store.tokenSpending(token, new Date(Date.now() - DAY_MS));

/** Tenders taken and not yet settled: those on their way to the chain, and those that wait there. */
export async function countCommitments({ address }: Cell, store: CellStore): Promise<number> {
  const underWay = (await store.jobs.reserves()).filter(({ commitment }) => commitment !== undefined);
  return underWay.length + (await ownWork(store, address, "Pending")).length;
}

const book = { spentWei: wei, reservedWei: wei, limitWei: wei };

export const budgetUseSchema = z.object({
  value: z.object({ ...book, perOperationLimitWei: wei }).describe("Ether paid out in the last 24 hours."),
  fees: z.object(book).describe("The operator's gas in the last 24 hours."),
  model: z
    .object({ day: z.string(), calls: z.int(), tokens: z.int(), callLimit: z.int(), tokenLimit: z.int() })
    .describe("What a paid model has used on this UTC day."),
  resources: z.object({ skillRuns: z.int(), commitments: z.int(), maxCommitments: z.int() }),
});

/** The four books as they stand. */
export async function budgetUse(cell: Cell): Promise<z.output<typeof budgetUseSchema>> {
  const { store, config } = cell;
  const { perOperationValueWei, maxConcurrentCommitments } = config.policy.budget;

  await cell.follower.current();
  const { value, fees } = await moneyBooks(cell, store);
  return {
    value: { ...value, perOperationLimitWei: perOperationValueWei },
    fees,
    model: await modelBook(cell, store),
    resources: {
      skillRuns: await countRuns(store),
      commitments: await countCommitments(cell, store),
      maxCommitments: maxConcurrentCommitments,
    },
  };
}
