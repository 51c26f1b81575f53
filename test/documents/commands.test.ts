import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { serveEntrances } from "../../features/entrances.ts";
import { outputOf, roomyCell } from "../skills/support.ts";
import { FOGA } from "../support/program.ts";
import { freePort } from "../support/project.ts";

function foga(cwd, args, env) {
  const options = { cwd, env: { ...process.env, NO_COLOR: "1", FOGA_HOME: join(cwd, "home"), ...env } };
  return new Promise((resolve) => {
    execFile(process.execPath, [FOGA, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

describe("the documents at the command line", () => {
  let rig, listen;
  before(async () => {
    listen = `127.0.0.1:${await freePort()}`;
    const presence = { description: "Reads \u001b[31mfilings." };
    rig = await roomyCell({ presence, runtime: { http: { publicUrl: `http://${listen}` } } });
    outputOf(await rig.invoke("skill_mint", { skill: "foga-probe" }));
  });
  after(() => rig.close());

  it("gives the card with no chain, and a command that leads to this very world (NODE-45, FF-42)", async () => {
    const [json, text] = await Promise.all([
      foga(rig.dir, ["cell", "card", "--json"]),
      foga(rig.dir, ["cell", "card"]),
    ]);
    const { schema, identity, skills, work, program } = JSON.parse(json.stdout);
    assert.deepEqual(
      [schema, identity.account, skills[0].id, work.minRewardWei],
      ["foga.card/1", rig.cell.address, "foga-probe", "100000000000000"],
    );
    assert.match(text.stdout, /Reads {2}\[31mfilings[\s\S]*Skill +foga-probe 1.0.0/);
    assert.equal(program.join, `foga join --world http://${listen}/.well-known/foga-cell.json --rpc RPC_URL`);
  });

  it("builds without a key, and a publication exits 3 until its URLs serve what was committed (NODE-32)", async () => {
    await rig.serveRpc();
    const docs = (args, env) => foga(rig.dir, ["cell", "docs", ...args], env);
    const key = { FOGA_OPERATOR_KEY: rig.privateKeys.operator };
    const sent = await rig.sent();

    assert.match(
      (await docs(["build"])).stdout,
      /Version 1 is in documents[\s\S]*until you run `foga cell docs publish`/,
    );
    assert.deepEqual([readdirSync(join(rig.dir, "documents")).length, await rig.sent()], [7, sent]);

    const unserved = await docs(["publish", "--json"], key);
    const { ok, output, served } = JSON.parse(unserved.stdout);
    assert.deepEqual(
      [unserved.code, ok, output.version, served.map((each) => each.ok)],
      [3, false, 1, [false, false, false]],
    );

    const server = await serveEntrances(rig.catalog, { listen });
    const [again, status] = await Promise.all([docs(["publish"], key), docs(["status"])]).finally(() => server.close());
    assert.deepEqual([again.code, await rig.sent()], [0, sent + 1], again.stdout + again.stderr);
    assert.equal(status.stdout.match(/^ {2}ok /gm).length, 7);
  });
});
