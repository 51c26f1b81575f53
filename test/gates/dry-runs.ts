import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { modesOf } from "../../node/capability.ts";
import { outputOf } from "./market.ts";

/** The chain, the cell's files, and all of the cell's rows but its decisions and the journal that repeats them. */
async function everything(rig) {
  const { db } = rig.cell.store;
  const tables = (await db.introspection.getTables()).filter(
    ({ name, columns }) => !["decisions", "journal"].includes(name) && columns.some((column) => column.name === "cell"),
  );
  const files = readdirSync(rig.dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.includes(".sqlite"))
    .map(({ parentPath, name }) => join(parentPath, name));
  return {
    block: await rig.chain.rpc("eth_blockNumber"),
    files: files.map((path) => [path, readFileSync(path, "utf8")]),
    rows: await Promise.all(tables.map(({ name }) => db.selectFrom(name).selectAll().execute())),
  };
}

/** Simulates and builds a write. Each must leave its decision and nothing else, and what is built must be sendable. */
export async function assertDry(rig, name, input) {
  const [before, decided] = [await everything(rig), await rig.cell.store.decisions.count()];
  const modes = modesOf(rig.catalog.find(name)).filter((mode) => mode !== "act");

  const { txHash = "0x" } = outputOf(await rig.invoke(name, input, { mode: "simulate" }));
  assert.equal(txHash, "0x");
  if (modes.includes("build")) {
    const built = await rig.invoke(name, input, { mode: "build" });
    assert.ok(built.ok, `${name}: ${built.reason}`);
    await rig.chain.reader.call({ from: built.as, ...built.calls[0], value: BigInt(built.calls[0].value) });
  }
  assert.deepEqual(await everything(rig), before);
  assert.equal(await rig.cell.store.decisions.count(), decided + modes.length);
}

/** For writes that need a story before them. `ask` must succeed, and tries each dry before its first act. */
export function dryFirst(...features) {
  const writes = features.flatMap(({ capabilities }) => capabilities).filter(({ action }) => action !== "read");
  const untried = new Set(writes.map(({ name }) => name));
  async function tryDry(rig, name, input) {
    if (untried.delete(name)) await assertDry(rig, name, input);
  }
  return {
    untried,
    tryDry,
    async ask(rig, name, input) {
      await tryDry(rig, name, input);
      return outputOf(await rig.invoke(name, input));
    },
  };
}
