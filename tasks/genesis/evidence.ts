import { type Address, type Hex, hexToBytes, parseTransaction } from "viem";
import { sum } from "../../core/amounts.ts";
import type { Tally } from "../../core/sender/write.ts";
import type { Operation } from "../../core/store/operations.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Book } from "../../core/world/book.ts";
import type { Bypassed } from "./bypass.ts";
import type { CheckResult } from "./checks.ts";
import type { Played } from "./run.ts";
import type { ZkMode } from "./scene.ts";
import { type Erc, STANDARDS, STEP_TITLES, STEPS, type Step, stepOf } from "./steps.ts";

export type Evidence = Awaited<ReturnType<typeof gatherEvidence>>;
export type StepEvidence = Evidence["steps"][number];

export type MinedTransaction = {
  keys: readonly string[];
  signer: Address;
  hash: Hex;
  block: bigint;
  gasUsed: bigint;
  success: boolean;
  /** The `data:` URIs that it carried. */
  documents: string[];
};

type Gathered = {
  book: Book;
  store: CellStore;
  storePath: string;
  until: Step;
  zk: ZkMode;
  roles: Record<string, Address>;
  played: readonly Played[];
  tally: Tally;
};

export async function gatherEvidence({ book, store, storePath, until, zk, roles, played, tally }: Gathered) {
  const operations = await store.operations.list();
  const transactions = await minedTransactions(store);
  const checks = played
    .flatMap((scene) => scene.checks)
    .sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
  const countOf = (status: Operation["status"]) => operations.filter((operation) => operation.status === status).length;

  const steps = STEPS.filter((step) => step <= until).map((step) => {
    const mined = transactions.filter(({ keys }) => stepOf(keys[0] ?? "") === step);
    const scenes = played.filter((scene) => scene.step === step).map(({ checks: _, step: __, ...scene }) => scene);
    return { step, title: STEP_TITLES[step], gas: gasOf(mined), scenes, transactions: mined };
  });

  return {
    schema: "foga.genesis-evidence/1",
    worldId: book.worldId,
    chainId: book.chainId,
    store: storePath,
    ranAt: new Date().toISOString(),
    until,
    zk,
    summary: {
      ...tallyChecks(checks),
      operations: {
        prepared: countOf("prepared"),
        sent: countOf("sent"),
        confirmed: countOf("confirmed"),
        failed: countOf("failed"),
      },
      ...tally,
      transactions: steps.flatMap((step) => step.transactions).length,
      gas: sum(steps.map((step) => step.gas)),
    },
    standards: Object.entries(STANDARDS).map(([erc, job]) => standardOf(Number(erc) as Erc, job, checks)),
    checks,
    steps,
    roles,
    world: book,
    facts: await store.facts.all(),
    decisions: await store.decisions.list(),
    journal: await store.journal.entries(),
  };
}

export const gasOf = (transactions: readonly MinedTransaction[]) => sum(transactions.map(({ gasUsed }) => gasUsed));

export function tallyChecks(checks: readonly CheckResult[]) {
  const countOf = (pass: boolean | null) => checks.filter((check) => check.pass === pass).length;
  return { checks: checks.length, passed: countOf(true), failed: countOf(false), skipped: countOf(null) };
}

function standardOf(erc: Erc, job: string, checks: readonly CheckResult[]) {
  const counts = tallyChecks(checks.filter(({ ercs }) => ercs.includes(erc)));
  const verdict = counts.failed > 0 ? "Fail" : counts.passed > 0 ? "Pass" : "NotTested";
  return { erc, job, verdict, ...counts } as const;
}

/** All that the story put in a block: the sender's operations, and what went around the sender. */
async function minedTransactions(store: CellStore): Promise<MinedTransaction[]> {
  const sent = (await store.operations.list()).flatMap(({ keys, signer, status, mined, signed }) => {
    if (mined === undefined) return [];
    const { hash, block, gasUsed } = mined;
    return {
      keys,
      signer,
      hash,
      block,
      gasUsed,
      success: status === "confirmed",
      documents: documentsIn(signed?.bytes),
    };
  });
  const bypassed = Object.entries(await store.facts.all())
    .filter(([name]) => name.startsWith("bypass "))
    .map(([, fact]) => fact as Bypassed)
    .map(({ key, ...mined }) => ({ keys: [key], ...mined, documents: [] }));
  return [...sent, ...bypassed].sort((a, b) => Number(a.block - b.block));
}

/** An ABI-encoded string follows its length, which says exactly where a URI ends. */
function documentsIn(signed: Hex = "0x"): string[] {
  const data = Buffer.from(hexToBytes(parseTransaction(signed).data ?? "0x"));
  const text = data.toString("latin1");
  return [...text.matchAll(/\0[\s\S]{2}data:[\w/+.-]*[;,]/g)].map(({ index }) =>
    text.slice(index + 3, index + 3 + data.readUInt16BE(index + 1)),
  );
}
