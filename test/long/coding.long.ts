import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { numberToHex, parseEther } from "viem";
import { serveEntrances } from "../../features/entrances.ts";
import { judgeWatcher } from "../../features/hiring/judge-watcher.ts";
import { createWallet } from "../../node/keys/wallet.ts";
import { tickOnce } from "../../node/run.ts";
import { outputOf, ROOMY } from "../gates/market.ts";
import { grant } from "../governance/support.ts";
import { buggyRepository, fixAfterOneFailure } from "../harness/support.ts";
import { startCell } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { serveModel } from "../support/models.ts";
import { FOGA } from "../support/program.ts";
import { startProcess } from "../support/project.ts";

describe("coding through the commands", function () {
  this.timeout(0);
  let buyer, worker, model, server, repo, wallet, env;
  const start = (args, more) => startProcess([FOGA, ...args], repo.root, { ...env, ...more });
  const as = ({ privateKeys }) => ({ FOGA_OPERATOR_KEY: privateKeys.operator });

  async function foga(args, more) {
    const { code, stdout, stderr } = await start([...args, "--json"], more).ended;
    return { code, stderr, ...JSON.parse(stdout) };
  }

  before(async () => {
    [model, repo, wallet] = [
      await serveModel("openai-compatible"),
      buggyRepository(),
      await createWallet(scratchDir()),
    ];
    env = { ...model.env, FOGA_HOME: scratchDir(), FOGA_CACHE_DIR: scratchDir() };
    Object.assign(process.env, model.env);
    const access = { signers: { allow: [{ address: wallet.addresses.operator, level: "act" }] } };
    buyer = await startCell({
      config: { groups: ["coding"], access, policy: { budget: ROOMY, hiring: { paysPatchesUnread: true } } },
    });
    const policy = { budget: ROOMY, tenders: { acceptance: [buyer.cell.address], maxRiskWei: "1 ETH" } };
    const runtime = { model: { provider: "openai-compatible", model: "scripted" } };
    worker = await startCell({ on: buyer, config: { groups: ["coding"], policy, runtime } });
    for (const rig of [buyer, worker]) {
      await buyer.chain.rpc("hardhat_setBalance", rig.keys.operator.address, numberToHex(parseEther("10")));
      await rig.serveRpc();
    }
    outputOf(await worker.invoke("skill_mint", { skill: "foga-code" }));
    server = await serveEntrances(buyer.catalog, { listen: "127.0.0.1:0" });
    const frozen = await foga(["code", "task", "new", "Make add add.", "--check", "node test/add.js"]);
    assert.equal(frozen.code, 0, frozen.stderr);
  });

  after(async () => {
    for (const part of [server, worker, buyer, model]) await part?.close();
  });

  it("has another cell verify, for the wallet that is logged in", async () => {
    const run = ["code", "Make add add.", "--model-name", "scripted", "--verifier", server.url, "--view"];
    assert.equal((await foga(run)).reason, "Another cell verifies only for someone it knows.");

    await foga(["code", "login", "--wallet", wallet.dir]);
    const holder = `signer:${wallet.addresses.operator}`;
    await grant(buyer, { holder, capabilities: ["code_verify"], commands: ["sh"] });
    model.script.push(...fixAfterOneFailure());
    const { code, stderr } = await foga(run);
    assert.equal(code, 3, stderr);
    assert.match(stderr, /accepted, awaiting authority\n.*│ Failed: .*│ Accepted: /s);
    assert.equal((await buyer.cell.store.decisions.list({ caller: holder, limit: 10 })).length, 2);
  });

  it("posts the frozen task, which a running node takes unattended and is paid for", async () => {
    await grant(buyer, { capabilities: ["code_post"], folders: [repo.root] });
    const post = ["code", "post", "--cell", buyer.configPath, "--publish", ".", "--reward", "0.01 ETH"];
    const posted = await foga(post, as(buyer));
    assert.equal(posted.code, 0, JSON.stringify(posted));

    // The runner's three calls come first, and an empty place in the script is answered by the rule table.
    model.script.push(...Array(3), ...fixAfterOneFailure());
    const node = await start(["node", "run", "--cell", worker.configPath, "--listen", "127.0.0.1:0"], as(worker)).ready(
      "http",
    );
    try {
      while (outputOf(await worker.invoke("code_run_list", {})).runs[0]?.status !== "completed") {
        await sleep(500);
        await tickOnce(buyer.catalog, [{ watchers: [judgeWatcher] }]);
      }
    } finally {
      await node.stop();
    }
    assert.equal(await buyer.world.tenders.token.read("completionsOf", [BigInt(posted.output.tokenId)]), 1n);
  });
});
