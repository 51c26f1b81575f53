import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { createWallet } from "../../node/keys/wallet.ts";
import { codeIn, untilExists } from "../harness/command.ts";
import { buggyRepository, calls, edit, says, sh } from "../harness/support.ts";
import { scratchDir } from "../support/files.ts";
import { serveModel } from "../support/models.ts";
import { needsSandbox } from "../support/sandbox.ts";

const VICTIM = fileURLToPath(new URL("coding-victim.ts", import.meta.url));
const KINDS = "started fingerprint state request response tool-call tool-result candidate verification".split(" ");
const MODEL = ["--model-name", "scripted"];

describe("foga code, in real processes", () => {
  needsSandbox();
  const person = privateKeyToAccount(generatePrivateKey());
  const cache = scratchDir();
  let server;
  before(async () => {
    server = await serveModel("openai-compatible");
  });
  after(() => server?.close());
  const script = (...replies) => server.script.splice(0, Infinity, ...replies, { status: 400 });

  for (const kind of KINDS) {
    it(`resumes after SIGKILL at a ${kind} event, and repeats no call`, async () => {
      const { start, json, code } = codeIn(buggyRepository().root, server, cache);
      script(calls(sh("echo once >> log"), edit("-", "+")), says());
      assert.equal((await start(VICTIM, kind, person.address).ended).signal, "SIGKILL");

      const resumed = await json("resume", ...MODEL);
      assert.deepEqual([resumed.code, resumed.used.tokens], [3, 2100], resumed.stderr);
      const { stdout } = await code("diff").ended;
      assert.equal(stdout.match(/^\+once$/gm)?.length ?? 0, kind === "tool-call" ? 0 : 1);
    });
  }

  it("freezes a task, pauses, refuses a changed repository, replaces a run and takes the authority's word", async () => {
    const { root, write, git } = buggyRepository();
    const { json, code } = codeIn(root, server, cache);
    const wallet = await createWallet(join(scratchDir(), "wallet"));
    const refusal = async (...args) => (await json(...args)).reason;

    assert.equal(await refusal(), "There is no goal.");
    assert.equal(await refusal("statsu"), '"statsu" is no command, and too short for a goal.');
    assert.equal((await json("login", "--wallet", wallet.dir)).addresses.owner, wallet.addresses.owner);
    write("task.json", '\uFEFF{ "schema": "foga.code-task/1",\r\n "goal": "Fix add", "checks": ["late-tool"], }');
    const { hash, task } = await json("task", "new", "--file", "task.json");
    assert.equal(task.authority, wallet.addresses.owner);
    await json("task", "new", "Another goal");
    await json("task", "select", hash.slice(0, 10));
    assert.deepEqual(
      (await json("task", "list")).tasks.map(({ isSelected }) => isSelected),
      [true, false],
    );
    const doctor = await json("doctor");
    assert.deepEqual([doctor.code, doctor.findings.map(({ ok }) => ok)], [5, [false, true, true, true]]);

    script(calls(edit("-", "+")), calls(sh("touch log; sleep 600")), says());
    const paused = await json(...MODEL, "--pause-after-turns", "1");
    assert.deepEqual([paused.code, paused.taskHash], [75, hash]);
    write("add.js", "");
    assert.match(await refusal("resume"), /has changed since the run \w+ began/);
    git("checkout", "add.js");

    const { child, ended } = code("resume");
    await untilExists(child, () => globSync(join(paused.workspace, "log"))[0]);
    assert.equal((await json("status")).status, "running");
    child.kill("SIGINT");
    assert.equal((await ended).code, 75);

    const failed = await json("resume", "--view");
    assert.deepEqual([failed.code, failed.cause], [4, "infrastructure"]);
    const tools = buggyRepository();
    tools.write("bin/late-tool", "#!/bin/sh\nnode test/add.js\n", { mode: 0o755 });
    const replaced = await json("replace", failed.run, "--candidate", failed.candidate.hash, "--toolchain", tools.root);
    assert.equal(replaced.code, 3);

    await json("logout");
    assert.match(await refusal("apply"), /is not completed: its status is accepted/);
    assert.match(await refusal("authorize"), /and you are not logged in as it/);
    assert.match(await refusal("authorize", "--signature", "0x12"), /is not the signature of/);
    const signature = await wallet.keys.owner.signMessage({ message: replaced.toSign });
    assert.equal((await json("authorize", "--signature", signature)).code, 0);
    assert.equal((await json("resume")).code, 0);
  });
});
