import { z } from "zod";
import { atomically, type CellStore } from "../../core/store/store.ts";
import { read } from "../../node/capability.ts";
import { type CodeInput, keyOf } from "./terms.ts";

// A run's history is the harness's own, kept in the cell's store. These say which runs are the cell's.

const BEGUN = "code-run-begun";
const factOf = (input: CodeInput) => `code-run:${keyOf(input)}`;

/** The latest run on this work. */
export const runFor = ({ facts }: CellStore, input: CodeInput) => facts.get<string>(factOf(input));

export const noteRun = (store: CellStore, input: CodeInput, runId: string) =>
  atomically(store, async ({ facts, journal }) => {
    await facts.set(factOf(input), runId);
    await journal.append(BEGUN, { runId, snapshot: input.snapshot.hash });
  });

/** Newest first. */
export const latestRunIds = async (journal: CellStore["journal"], limit: number) =>
  (await journal.latest(0, limit, BEGUN)).map(({ detail }) => String(detail.runId)).reverse();

export const codeRunList = read({
  name: "code_run_list",
  title: "List the coding runs",
  description:
    "Shows the cell's latest coding runs, newest first. An accepted one has passed the buyer's checks here. It is " +
    "completed only once its tender has accepted that patch on chain.",
  ercs: [8414],
  visibility: "operator",
  input: z.strictObject({ limit: z.int().min(1).max(50).default(10).describe("How many to show") }),
  output: z.object({
    runs: z.array(
      z.object({
        runId: z.string(),
        status: z.string(),
        reason: z.string().nullable(),
        turns: z.int(),
        tokens: z.int(),
        repairs: z.int(),
        candidate: z.string().nullable().describe("The SHA-256 of its latest patch"),
      }),
    ),
  }),

  async read({ limit }, { cell: { store } }) {
    const { readRun } = await import("../../agent/harness/history.ts");
    const runs = [];
    for (const runId of await latestRunIds(store.journal, limit)) {
      const { status, reason = null, used, candidate } = await readRun(store.db, runId);
      const { turns, tokens, repairs } = used;
      runs.push({ runId, status, reason, turns, tokens, repairs, candidate: candidate?.hash ?? null });
    }
    return { runs };
  },
});
