import { budgetUse } from "../../features/budget/books.ts";
import { viewOperation } from "../../features/records/views.ts";
import type { Context } from "../../node/capability.ts";
import { EVIDENCE_SCHEMA, type Evidence, type TenderCase } from "./evidence.ts";
import { observeOperator, observeTender } from "./observe.ts";
import { mintOutcomeOf, outcomeOf } from "./outcomes.ts";
import { readRecords } from "./records.ts";

export type PostedCase = Pick<TenderCase, "name" | "tokenId" | "rewardWei">;

type Run = Pick<Evidence, "seed" | "model" | "drills"> & { posted: PostedCase[]; fromBlock: bigint; beforeWei: bigint };

/** The evidence of a run whose node has stopped. */
export async function gatherEvidence(context: Context, run: Run): Promise<Evidence> {
  const { cell } = context;
  const { store, book, config } = cell;
  const { seed, model, drills, fromBlock, beforeWei } = run;

  const chain = await observeOperator(cell, fromBlock);
  const records = await readRecords(context);
  const cases = run.posted.map(async (posted) => {
    const observed = { ...posted, chain: await observeTender(cell, posted.tokenId, fromBlock) };
    return { ...observed, ...outcomeOf(records, observed) };
  });
  const journal = (await store.journal.entries()).map((entry) => ({ ...entry, at: entry.at.toISOString() }));

  return {
    schema: EVIDENCE_SCHEMA,
    seed,
    worldId: book.worldId,
    chainId: book.chainId,
    account: cell.address,
    operator: config.identity.operator,
    model,
    cases: await Promise.all(cases),
    caseG: mintOutcomeOf(records, model),
    ticks: journal.flatMap(({ event, at, detail }) => (event === "runner-tick" ? { ...detail, at } : [])),
    drills,
    books: await budgetUse(cell),
    balance: { beforeWei, afterWei: await cell.chain.reader.balance(cell.address) },
    ...records,
    operations: (await store.operations.list()).map((operation) => viewOperation(operation, context)),
    journal,
    chain,
  };
}
