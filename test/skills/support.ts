import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { numberToHex, parseEther } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { ROOMY } from "../gates/market.ts";
import { draftCell, startCell } from "../support/cell.ts";

export { outputOf } from "../gates/market.ts";

export function assertRefusal(answer, gate, reason) {
  assert.deepEqual([answer.ok, answer.gate], [false, gate], JSON.stringify(answer));
  assert.match(answer.reason, reason);
}

let world;

/** A cell that no budget holds back, on one chain that all of these tests share. */
export async function roomyCell(config = {}) {
  world ??= draftCell();
  const rig = await startCell({ on: await world, config: { policy: { budget: ROOMY }, ...config } });
  const { chain, keys } = rig;
  await chain.rpc("hardhat_setBalance", keys.operator.address, numberToHex(parseEther("10")));
  let serial = 0;

  return Object.assign(rig, {
    skillPath: (...path) => join(rig.cell.config.skills.dir, ...path),
    sent: async () => Number(await chain.rpc("eth_getTransactionCount", keys.operator.address, "pending")),

    /** Writes a skill whose entry point is a function with this body. */
    writeSkill(name, body = "return input;", manifest = {}) {
      const folder = rig.skillPath(name);
      const members = { schemaVersion: "1.0", name, skillVersion: "1.0.0", summary: "A test.", entrypoint: "main.js" };
      const runnable = { "x-entry-profile": "foga-quickjs-v1" };
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, "SKILL.md"), `# ${name}\n`);
      writeFileSync(join(folder, "main.js"), `export default async function (input, host) { ${body} }`);
      writeFileSync(join(folder, "manifest.json"), JSON.stringify({ ...members, ...runnable, ...manifest }));
    },

    /** The owner acts through the account, behind the node's back. */
    async asOwner(call) {
      await rig.cell.chain.pin.poll();
      await cellActor(rig.cell.sender.signer(keys.owner), rig.cell.address).send(`owner-${++serial}`, { call });
    },
  });
}
