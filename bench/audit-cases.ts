import { join } from "node:path";
import { storedChain, verifyChain } from "../core/audit/chain.ts";
import { readExport, writeExport } from "../core/audit/export.ts";
import { atomically, type CellStore, openStore } from "../core/store/store.ts";
import { identityOf, saveIdentity } from "../features/birth/identity.ts";
import { FEATURES } from "../features/index.ts";
import { migrationsOf } from "../node/tables.ts";
import type { Case, Rig } from "./capabilities.ts";
import { fileWithStore } from "./cell.ts";

const USUAL: Case["size"] = [5000, "entries"];
const DECISION = {
  caller: "key:bench",
  capability: "tender_submit",
  verdict: "allowed",
  reason: "x".repeat(500),
} as const;

/** Writing a record takes far longer than verifying it, so each size is written once. */
const paths = new Map<number, string>();

async function withRecord<T>({ cell, scratch }: Rig, size: number, work: (store: CellStore) => Promise<T>): Promise<T> {
  const path = paths.get(size) ?? join(scratch, "record.sqlite");
  const database = await openStore(path, migrationsOf(FEATURES));
  const store = database.cell(cell.address);
  if (!paths.has(size)) {
    await saveIdentity(store, await identityOf(cell.store));
    await atomically(store, async ({ decisions, journal }) => {
      for (let count = 0; count < size; count += 2) {
        await decisions.record(DECISION);
        await journal.append("confirmed", { key: `job:${count}`, gasUsed: 300_000n });
      }
    });
    paths.set(size, path);
  }
  return work(store).finally(database.close);
}

async function exported(rig: Rig, size: number): Promise<string> {
  const path = join(rig.scratch, "record.jsonl");
  const subject = { chainId: rig.cell.chain.id, cell: rig.cell.address, agentId: "0" };
  await withRecord(rig, size, async (store) => writeExport(path, { subject, chain: await storedChain(store) }));
  return path;
}

export const AUDIT_CASES: Case[] = [
  {
    id: "L2",
    work: "audit verify, of a store",
    size: USUAL,
    async prepare(rig, size) {
      await withRecord(rig, size, async () => {});
      return () => withRecord(rig, size, async (store) => verifyChain(await storedChain(store)));
    },
    command: async ({ cell }, size) => ["audit", "verify", "--cell", await fileWithStore(cell, paths.get(size))],
  },
  {
    id: "L2",
    work: "audit verify, of an export",
    size: USUAL,
    async prepare(rig, size) {
      const path = await exported(rig, size);
      return async () => verifyChain((await readExport(path)).chain);
    },
    command: async (rig, size) => ["audit", "verify", await exported(rig, size)],
  },
];
