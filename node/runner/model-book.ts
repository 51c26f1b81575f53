import { atomically, type CellStore } from "../../core/store/store.ts";
import type { Cell } from "../cell.ts";

type Use = { calls: number; tokens: number };

const factOf = (day: string) => `model-use:${day}`;

/** What paid models have used on this UTC day, and what they may. */
export async function modelBook({ config }: Cell, { facts }: CellStore) {
  const day = new Date().toISOString().slice(0, 10);
  const { calls = 0, tokens = 0 } = (await facts.get<Use>(factOf(day))) ?? {};
  const { dailyCalls: callLimit, dailyTokens: tokenLimit } = config.runtime.model;
  return { day, calls, tokens, callLimit, tokenLimit };
}

export const isSpent = ({ calls, tokens, callLimit, tokenLimit }: Awaited<ReturnType<typeof modelBook>>) =>
  calls >= callLimit || tokens >= tokenLimit;

/** Counts a call before it is made, so that no crash leaves one uncounted. False when the day has none left. */
export const claimCall = (cell: Cell) =>
  atomically(cell.store, async (store) => {
    const book = await modelBook(cell, store);
    if (isSpent(book)) return false;
    await store.facts.set(factOf(book.day), { calls: book.calls + 1, tokens: book.tokens });
    return true;
  });

export const countTokens = (cell: Cell, used: number) =>
  atomically(cell.store, async (store) => {
    const { day, calls, tokens } = await modelBook(cell, store);
    await store.facts.set(factOf(day), { calls, tokens: tokens + used });
  });
