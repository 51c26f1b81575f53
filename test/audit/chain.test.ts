import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as fc from "fast-check";
import { keccak256, stringToHex, zeroHash } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { storedChain, verifyChain } from "../../core/audit/chain.ts";
import { readExport, writeExport } from "../../core/audit/export.ts";
import { signSeal, verifyRecord } from "../../core/audit/seal.ts";
import { hashAfter, startOf } from "../../core/store/journal.ts";
import { IN_MEMORY } from "../../core/store/sqlite.ts";
import { atomically, openStore } from "../../core/store/store.ts";
import { scratchDir } from "../support/files.ts";

const [witness, operator] = ["witness", "operator"].map((name) => privateKeyToAccount(keccak256(stringToHex(name))));
const subject = { chainId: 1, cell: "0x1111111111111111111111111111111111111111", agentId: "7" };
const ENTRIES = 18;
const broken = (message) => ({ name: "RecordBroken", message });

/** Each way to change a list of entries, at places that the property chooses. */
const place = fc.nat(ENTRIES - 1);
const change = fc.oneof(
  fc.record({
    kind: fc.constant("edit"),
    at: place,
    field: fc.constantFrom("at", "event", "detail"),
    text: fc.string(),
  }),
  fc.record({ kind: fc.constantFrom("remove", "cut", "repeat"), at: place }),
  fc.record({ kind: fc.constant("swap"), at: place, by: fc.integer({ min: 1, max: ENTRIES - 1 }) }),
);

function changed(links, { kind, at, by, field, text }) {
  const link = links[at];
  if (kind === "edit")
    return links.with(at, { ...link, [field]: field === "at" ? link.at + 1 : `${link[field]} ${text}` });
  if (kind === "remove") return links.toSpliced(at, 1);
  if (kind === "cut") return links.slice(0, at);
  if (kind === "repeat") return links.toSpliced(at, 0, link);
  const other = (at + by) % ENTRIES;
  return links.with(at, links[other]).with(other, link);
}

/** A forger numbers the entries again, and may compute every hash again too. */
function covered(links, isRehashed) {
  let { hash } = startOf(subject.cell);
  return links.map((link, index) => {
    const placed = { ...link, seq: index + 1 };
    hash = isRehashed ? hashAfter(hash, placed) : link.hash;
    return { ...placed, hash };
  });
}

describe("the chained journal", () => {
  let database, store, links, seal;
  before(async () => {
    database = await openStore(IN_MEMORY);
    store = database.cell(subject.cell);
    for (let n = 0; n < ENTRIES / 3; n++) {
      await store.decisions.record({ caller: "c", capability: "pay", verdict: "allowed", reason: `fine ${n}` });
      await store.journal.append("confirmed", { wei: BigInt(n), text: "é\n\u2028\ud800" });
      const job = await store.jobs.accept({ id: `j${n}`, kind: "pay", caller: "c", inputHash: zeroHash, reserve: {} });
      await store.jobs.advance(job, { status: "done", result: "a secret" });
      await store.jobs.advance(job, { status: "failed" });
    }
    [links] = await Array.fromAsync(store.journal.pages(Number.MAX_SAFE_INTEGER));
    seal = await signSeal(witness, subject, await store.journal.head());
  });
  after(() => database.close());

  const verify = async (within, evidence = { kept: seal }) =>
    verifyRecord({ subject, chain: await storedChain(within) }, evidence);

  /** Verifies the store as `tamper` leaves it, and then undoes that. */
  const afterTampering = (tamper, evidence) =>
    atomically(store, async (within) => {
      await tamper(within.db);
      await verify(within, evidence);
      throw new Error("It passed.");
    });

  const replacing = (forged) => async (db) => {
    await db.deleteFrom("journal").execute();
    for (const link of forged)
      await db
        .insertInto("journal")
        .values({ ...link, cell: subject.cell })
        .execute();
  };

  const exported = (forged, head = forged.at(-1) ?? startOf(subject.cell)) => {
    const path = join(scratchDir(), "record.jsonl");
    const header = { schema: "foga.record/1", subject, head: { seq: head.seq, hash: head.hash } };
    writeFileSync(path, [header, ...forged].map((line) => JSON.stringify(line)).join("\n"));
    return readExport(path);
  };

  it("has each decision, and one receipt for each job, which does not give its result away", async () => {
    assert.deepEqual(
      links.slice(0, 4).map(({ event }) => event),
      ["decision", "confirmed", "receipt", "decision"],
    );
    assert.equal(links.length, ENTRIES);
    assert.doesNotMatch(JSON.stringify(links), /a secret/);
    assert.equal((await verify(store)).sealedThrough, ENTRIES);
    assert.equal((await verifyRecord(await exported(covered(links, true)), { kept: seal })).sealedThrough, ENTRIES);
  });

  it("shows any edit, removal, reordering or cut tail under a seal, in a store and in an export", async () => {
    const property = fc.asyncProperty(change, fc.boolean(), async (made, isRehashed) => {
      const forged = covered(changed(links, made), isRehashed);
      // A repeat of the last entry is one more entry after the seal.
      fc.pre(!(made.kind === "repeat" && made.at === ENTRIES - 1 && isRehashed));
      await assert.rejects(afterTampering(replacing(forged)), { name: "RecordBroken" });
      await assert.rejects(verifyRecord(await exported(forged), { kept: seal }), { name: "RecordBroken" });
    });
    await fc.assert(property, { seed: 9, numRuns: 200 });
  });

  it("shows any change to the decisions that listings read, even without a seal", async () => {
    const columns = fc.constantFrom("at", "caller", "capability", "verdict", "detail", "seq", "removed");
    const property = fc.asyncProperty(fc.integer({ min: 1, max: ENTRIES / 3 }), columns, async (seq, column) => {
      const tamper = (db) => {
        const query = column === "removed" ? db.deleteFrom("decisions") : db.updateTable("decisions").set(column, 99);
        return query.where("seq", "=", seq).execute();
      };
      await assert.rejects(afterTampering(tamper, {}), broken(`Decision d${seq} was changed or removed.`));
    });
    await fc.assert(property, { seed: 9, numRuns: 60 });

    const adding = (db) => db.insertInto("decisions").values({ cell: subject.cell, seq: 7 }).execute();
    await assert.rejects(afterTampering(adding, {}), broken("The store lists 7 decisions, and its journal has 6."));
  });

  it("says where the fault is", async () => {
    const edited = changed(links, { kind: "edit", at: 4, field: "detail", text: "" });
    const source = `the seal of ${witness.address}`;
    for (const [forged, message] of [
      [edited, "Entry 5 was changed."],
      [links.toSpliced(4, 1), "Entry 5 is missing or out of order."],
      [covered(edited, true), `Entries 1 to 18 are not those that ${source} covers.`],
      [links.slice(0, 17), `The record ends at entry 17, but ${source} covers 18.`],
    ]) {
      await assert.rejects(afterTampering(replacing(forged)), broken(message));
    }
    const halfCopied = await exported(links.slice(0, 9), links.at(-1));
    await assert.rejects(verifyRecord(halfCopied, {}), broken(/ends at entry 9, but the record's own head covers 18/));
  });

  it("takes no seal that was altered, is a stranger's, or is of another cell", async () => {
    const witnesses = [witness.address];
    await assert.rejects(
      verify(store, { kept: { ...seal, seq: 4, hash: links[3].hash } }),
      broken(/was not signed by/),
    );
    const own = await signSeal(operator, subject, seal);
    await assert.rejects(verify(store, { kept: own, witnesses }), broken(/who is not a witness of this cell/));
    const sealedByStranger = async (evidence) =>
      verifyRecord({ subject, seal: own, chain: await storedChain(store) }, evidence);
    await assert.rejects(sealedByStranger({ witnesses }), broken(/who is not a witness of this cell/));
    assert.equal((await sealedByStranger({ witnesses, kept: seal })).sealedBy, `the seal of ${witness.address}`);
    const other = await signSeal(witness, { ...subject, agentId: "8" }, seal);
    await assert.rejects(verify(store, { kept: other, witnesses }), /The seal is of another record/);
  });

  it("reads an export that an editor saved again, and overwrites none", async () => {
    const path = join(scratchDir(), "record.jsonl");
    const save = async () => writeExport(path, { subject, seal, chain: await storedChain(store) });
    await save();
    await assert.rejects(save(), /cannot be made \(EEXIST\)/);
    writeFileSync(path, `\ufeff${readFileSync(path, "utf8").replaceAll("\n", " \r\n")}\r\n`);
    const found = await verifyRecord(await readExport(path), {});
    assert.deepEqual([found.sealedThrough, found.hasOutsideEvidence], [ENTRIES, false]);

    writeFileSync(path, "{}");
    await assert.rejects(readExport(path), /is not an export of a record/);
    await assert.rejects(readExport(`${path}.gone`), /cannot be read \(ENOENT\)/);
    assert.equal(existsSync(`${path}.gone`), false);
  });

  it("stays one chain while three processes append, with no cell and across pages", async () => {
    const path = join(scratchDir(), "history.sqlite");
    const shared = await openStore(path);
    const script = `
      const { openStore } = await import(${JSON.stringify(import.meta.resolve("../../core/store/store.ts"))});
      const { journal, decisions } = (await openStore(process.argv[1])).cell("run");
      const decision = { caller: "c", capability: "k", verdict: "refused", reason: "no" };
      for (let n = 0; n < 175; n++) await Promise.all([journal.append("turn", { n }), decisions.record(decision)]);`;
    await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, ["-e", script, path])));

    const chain = await storedChain(shared.cell("run"));
    await verifyChain(chain).finally(shared.close);
    assert.equal(chain.head.seq, 1050);
  });
});
