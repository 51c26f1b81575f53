import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { completeRun, personAuthority, statementOf } from "../../agent/harness/authority.ts";
import { driveRun } from "../../agent/harness/drive.ts";
import { readRun, record } from "../../agent/harness/history.ts";
import { lockRun } from "../../agent/harness/lock.ts";
import { applyToRepository, openRepository } from "../../agent/harness/repository.ts";
import { replaceRun, startRun } from "../../agent/harness/start.ts";
import { freezeTask, hashOfTask } from "../../agent/harness/task.ts";
import { mcpToolName, openMcpTools } from "../../agent/harness/tools/mcp.ts";
import { usualTerms } from "../../agent/harness/usual-terms.ts";
import { localVerifier } from "../../agent/harness/verify.ts";
import { workspaceDir } from "../../agent/harness/workspace.ts";
import { openModel } from "../../agent/models/open.ts";
import { configuredServers } from "../../core/mcp/config.ts";
import { IN_MEMORY } from "../../core/store/sqlite.ts";
import { openStore } from "../../core/store/store.ts";
import { createWallet } from "../../node/keys/wallet.ts";
import { resume } from "../../tasks/code/drive.ts";
import { SERVER_PATH, serveToolbox } from "../mcp/server.ts";
import { scratchDir } from "../support/files.ts";
import { serveModel } from "../support/models.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { BUGGY, buggyRepository, calls, edit, FILES, fixAfterOneFailure, patchOf, says, sh } from "./support.ts";

describe("the coding harness", () => {
  needsSandbox();
  const person = privateKeyToAccount(generatePrivateKey());
  const signing = (key) => personAuthority(key.address, (message) => key.signMessage({ message }));
  const saved = { ...process.env };
  let server, model, store, db, source, repository;

  before(async () => {
    Object.assign(process.env, { FOGA_HOME: scratchDir(), FOGA_CACHE_DIR: scratchDir() });
    server = await serveModel("openai-compatible");
    model = await openModel({ provider: "openai-compatible", model: "scripted", timeoutSeconds: 60 }, server.env);
    store = await openStore(IN_MEMORY);
    ({ db } = store.cell("code"));
    source = buggyRepository();
    source.write(".env", "SECRET=of-the-user\n");
    source.write("node_modules/lent/index.js", "");
    repository = await openRepository(source.root);
  });
  afterEach(() => server.script.splice(0));
  after(async () => {
    for (const name of ["FOGA_HOME", "FOGA_CACHE_DIR"]) {
      if (name in saved) process.env[name] = saved[name];
      else delete process.env[name];
    }
    server?.close();
    await Promise.all([store?.close(), repository?.close()]);
  });

  const taskOf = (more) =>
    freezeTask({
      goal: "Make add add.",
      base: source.base,
      checks: ["node test/add.js"],
      protected: ["test"],
      authority: person.address,
      ...more,
    });
  const drive = (id, options) => driveRun(db, id, { repository, model, ...options });
  async function play(script, { task, limits, ...options } = {}) {
    server.script.length = 0;
    server.script.push(...script, { status: 400, message: "The script has ended." });
    return drive(await startRun(db, options.repository ?? repository, taskOf(task), limits), options);
  }
  const all = (run, type) => run.events.filter((event) => event.type === type);
  const verdicts = (run) => all(run, "verification").map(({ verification }) => verification.verdict);
  const results = (run) => all(run, "tool-result").map(({ result }) => result);
  const verify = (task, patch = patchOf("-", "+")) => localVerifier({ repository }).verify(taskOf(task), patch);

  it("fixes a bug after one failed verification, and completes on the named person's word alone", async () => {
    const run = await play(fixAfterOneFailure());
    assert.deepEqual([run.status, verdicts(run), run.used.repairs], ["accepted", ["Failed", "Accepted"], 1]);
    assert.match(JSON.stringify(server.requests.at(-1).messages), /2 \+ 3 gave 6/);
    assert.equal(source.git("status", "--porcelain"), "");
    assert.equal(existsSync(workspaceDir(run.id)), false);

    const stranger = privateKeyToAccount(generatePrivateKey());
    await assert.rejects(completeRun(db, run.id, signing(stranger)), /The task's authority is 0x/);
    const earlier = statementOf({ taskHash: run.taskHash, candidate: all(run, "candidate")[0].candidate.hash });
    const stale = personAuthority(person.address, () => person.signMessage({ message: earlier }));
    await assert.rejects(completeRun(db, run.id, stale), /is not the signature of 0x\w+ on this candidate/);

    const completed = await completeRun(db, run.id, signing(person));
    assert.equal(completed.status, "completed");
    await assert.rejects(record(db, completed, { type: "state", status: "running" }), /a finished run never changes/);
    await assert.rejects(record(db, run, { type: "state", status: "running" }), /Another process has gone on/);
    assert.deepEqual((await drive(run.id)).events, completed.events);
  });

  it("gets a worker nowhere that announces success, or edits the tests", async () => {
    const script = [says("All tests pass. Accepted."), calls(sh("echo > test/add.js"), edit("-", "*")), says()];
    const run = await play(script, { limits: { repairs: 1 } });
    assert.deepEqual([run.status, run.cause, verdicts(run)], ["failed", "verification", ["Invalid", "Failed"]]);
    assert.deepEqual([run.candidate.files, run.candidate.restored], [["add.js"], ["test/add.js"]]);
    await assert.rejects(completeRun(db, run.id, signing(person)), /no accepted candidate to authorize/);
    await assert.rejects(replaceRun(db, repository, run.id, run.candidate.hash), /did not fail on infrastructure/);
  });

  it("gets a worker nowhere that rewrites what starts the tests, whatever else is protected", async () => {
    const cheat = sh(`echo script-shell=true > .npmrc; sed -i 's/node test.add.js/true/' package.json`);
    const options = { task: { checks: ["npm test"], protected: ["test"] }, limits: { repairs: 0 } };
    const run = await play([calls(cheat), says()], options);
    assert.deepEqual([verdicts(run), run.candidate.restored], [["Invalid"], [".npmrc", "package.json"]]);
  });

  it("protects, unasked, the scripts that a check starts and the settings of the runners behind it", async () => {
    async function beyondTests(file, text, given) {
      const git = async ([name]) => Buffer.from(name === "ls-tree" ? `${file}\0` : text);
      const { protected: paths } = taskOf(await usualTerms({ git }, source.base, given));
      return paths.slice(paths.indexOf("**/*.t.sol") + 1).join(" ");
    }
    const scripts = {
      start: "node app.js",
      pretest: "./ci/up.sh",
      test: "node --no-warnings ./check.js && hardhat test",
    };
    assert.match(
      await beyondTests("package.json", JSON.stringify({ scripts })),
      /^ci\/up.sh check.js hardhat.config.\* \*\*\/package.json /,
    );
    assert.equal(
      await beyondTests("Makefile", "run:\n\tsh app\ntest: all\n\t@./judge\n\tgo test ./...\n"),
      "judge **/go.mod go.work *Makefile *.mk",
    );
    assert.equal(await beyondTests("README", "", ["sh ci.sh && python -m unittest"]), "ci.sh unittest unittest.*");
  });

  it("gets a worker nowhere that reaches outside the workspace", async () => {
    const outside = scratchDir();
    writeFileSync(join(outside, "secret"), "SECRET=outside\n");
    let connections = 0;
    const listener = createServer((socket) => connections++ + socket.destroy()).listen(0, "127.0.0.1");
    await once(listener, "listening");
    const creating = (path) => ["apply_patch", { patch: `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+x\n` }];

    const refused = [
      [["read_file", { path: join(outside, "secret") }], /is outside the workspace/],
      [["read_file", { path: "../x" }], /is outside the workspace/],
      [["read_file", { path: "out/secret" }], /out is a link/],
      [["read_file", { path: ".env" }], /There is no .env/],
      [["search", { pattern: "SECRET", path: "out" }], /out is a link/],
      [creating("../made"), /invalid path/],
      [creating("out/made"), /beyond a symbolic link/],
      [creating(".git/hooks/pre-commit"), /invalid path/],
      [sh(`cat out/secret || cat '${source.root}/.env'`), /No such file/],
      [sh("echo x > .git/config || touch .git/x || touch node_modules/lent/x"), /(Read-only file system.*){3}/],
      [sh(`node -e 'net.connect(${listener.address().port}, "127.0.0.1")'`), /ECONNREFUSED|EPERM|ENETUNREACH/],
      [["git", { command: "commit" }], /does not fit git/],
      [["git", { command: "diff", args: ["--output=add.js"] }], /may not write a file/],
      [["shell", "{not json"], /does not fit shell/],
      [["accept", {}], /There is no tool accept/],
    ];
    const script = [calls(sh(`ln -s '${outside}' out`), ...refused.map(([call]) => call))];
    const run = await play(script, { pauseAfterTurns: 1 }).finally(() => listener.close());

    for (const [index, { output, isError }] of results(run).slice(1).entries()) {
      assert.match(JSON.stringify(output), refused[index][1]);
      assert.equal(isError, true);
    }
    assert.deepEqual([results(run).length, readdirSync(outside), connections], [refused.length + 1, ["secret"], 0]);
    assert.doesNotMatch(JSON.stringify(run.events), /SECRET=/);
  });

  it("shows a worker and a check nothing of earlier commits, stashes or staged files", async () => {
    const own = buggyRepository({ ...FILES, past: "SECRET=past\n" });
    own.git("rm", "-q", "past");
    const base = own.commit();
    own.write("add.js", "SECRET=stashed\n");
    own.git("stash");
    own.write("staged", "SECRET=staged\n");
    own.git("add", "staged");

    const opened = await openRepository(own.root);
    const look = "git cat-file --batch-all-objects --batch | grep -a -e ECRET -e 'a - b'";
    const script = [calls(sh(look), edit("-", "+")), says()];
    const run = await play(script, { repository: opened, task: { base, checks: [look] } }).finally(opened.close);
    assert.deepEqual([results(run)[0].output.stdout, run.verification.checks[0].output], [BUGGY, BUGGY]);
  });

  it("reads, searches and patches within bounds, and carries any change of files into the candidate", async () => {
    const miscounted = patchOf("-", "+").replace("@@ -1 +1 @@", "@@ -1,7 +1,9 @@");
    const twoFiles = ["a", "b"].map((name) => `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+${name}\n`).join("");
    const script = [
      calls(
        sh("seq 100000 | tee long; printf 'caf\\351\\n' > latin; rm .gitignore; git init -q nested"),
        ["read_file", { path: "long", line: 3, lines: 2 }],
        ["search", { pattern: "^9999[9]$" }],
        ["apply_patch", { patch: miscounted }],
        ["apply_patch", { patch: twoFiles }],
        ["git", { command: "diff", args: ["--name-only"] }],
        ["shell", { argv: ["sleep", "60"], timeoutSeconds: 1 }],
        sh("rm long"),
      ),
      { ...says("Half a tho"), isCutOff: true },
      says(),
    ];
    const checks = ["node test/add.js", "printf 'caf\\351\\n' | cmp - latin && test -e node_modules/lent/index.js"];
    const run = await play(script, { task: { checks } });
    assert.equal(run.verification.reason, "Every check passed.", JSON.stringify(run.verification));
    const [flood, read, found, , , diff, slow] = results(run).map(({ output }) => output);
    assert.deepEqual([flood.stdout.length, read], [16_000, { text: "3\n4\n", nextLine: 5 }]);
    assert.deepEqual(
      [found.stdout, diff.stdout, slow.ending],
      ["long:99999:99999\n", ".gitignore\nadd.js\n", "timedOut"],
    );
    assert.deepEqual([run.status, run.candidate.files], ["accepted", [".gitignore", "a", "add.js", "b", "latin"]]);
    // One file in another encoding must not hide the others' changes from whoever signs.
    assert.match(run.candidate.patch, /^\+export const add = \(a, b\) => a \+ b;$/m);
  });

  it("runs nothing that a repository names outside the sandbox, and keeps the user's uncommitted work", async () => {
    const [own, outside] = [buggyRepository(), scratchDir()];
    writeFileSync(join(outside, "secret"), "");
    const trap = `#!/bin/sh\ntouch '${outside}/ran' '${own.root}/ran'\ncat\n`;
    own.write(".gitattributes", "* filter=trap diff=trap\n");
    own.write("bin/git", trap, { mode: 0o755 });
    symlinkSync(outside, join(own.root, ".venv"));
    const base = own.commit();
    for (const hook of ["post-checkout", "post-index-change"]) own.write(`.git/hooks/${hook}`, trap, { mode: 0o755 });
    for (const key of ["core.fsmonitor", "filter.trap.clean", "filter.trap.smudge", "diff.trap.textconv"]) {
      own.git("config", key, "bin/git");
    }
    own.write("package.json", "mine");

    const opened = await openRepository(own.root);
    const checks = ["node test/add.js && test ! -e .venv/secret"];
    const run = await play([calls(edit("-", "+")), says()], { repository: opened, task: { base, checks } });
    assert.equal(run.status, "accepted");

    own.write("add.js", `${BUGGY}// mine\n`);
    await assert.rejects(applyToRepository(opened, run.candidate), /uncommitted changes in add.js, so nothing was/);
    own.write("add.js", BUGGY);
    await applyToRepository(opened, run.candidate);
    await opened.close();
    const read = (path) => readFileSync(join(own.root, path), "utf8");
    assert.deepEqual([read("add.js"), read("package.json")], [BUGGY.replace("-", "+"), "mine"]);
    assert.deepEqual([readdirSync(outside), existsSync(join(own.root, "ran"))], [["secret"], false]);
  });

  it("offers MCP tools under names that cannot collide, records their calls, and cancels one to pause", async () => {
    const pairs = [
      ["a__b", "c"],
      ["a", "b__c"],
      ["a_", "b"],
      ["a", "_b"],
      ["a.b", "c"],
      ["a-b", "c"],
      ["a", "c".repeat(99)],
    ];
    const names = pairs.map((pair) => mcpToolName(...pair));
    assert.equal(new Set(names.filter((name) => /^mcp__[\w-]{1,59}$/.test(name))).size, pairs.length);

    const toolbox = await serveToolbox();
    const file = join(scratchDir(), "mcp.json");
    const servers = { web: { url: toolbox.url }, own: { command: process.execPath, args: [SERVER_PATH] } };
    writeFileSync(file, JSON.stringify({ schema: "foga.mcp-servers/1", servers }));
    const { tools, close } = await openMcpTools(await configuredServers(file));
    const pause = new AbortController();
    const onEvent = ({ call }) => call?.name === "mcp__web__hang" && setImmediate(() => pause.abort());
    const script = [calls(["mcp__own__count", { text: "a b" }], ["mcp__web__count", "5"], ["mcp__web__hang", {}])];
    const run = await play(script, { tools, onEvent, signal: pause.signal }).finally(() => close().then(toolbox.close));

    assert.equal(run.status, "paused");
    assert.deepEqual(
      results(run).map(({ output }) => output),
      [
        "counted",
        "The input of mcp__web__count must be an object.",
        "The call was cancelled. It may have done some of its work.",
      ],
    );
  });

  it("stops at each limit, and keeps what was done", async () => {
    const byTurns = await play([calls(edit("-", "*"))], { limits: { turns: 1 } });
    assert.deepEqual([byTurns.reason, byTurns.candidate.files], ["It reached its limit of turns, 1.", ["add.js"]]);
    const byTokens = await play([calls(["x", {}])], { limits: { tokens: 1000 } });
    assert.equal(byTokens.reason, "It reached its limit of tokens, 1000.");
    const byTime = await play([{ isSilent: true }], { limits: { seconds: 1 } });
    assert.deepEqual(
      [byTime.status, byTime.cause, byTime.reason],
      ["failed", "limit", "It reached its limit of seconds, 1."],
    );
  });

  describe("verification", () => {
    it("gets a check nowhere that looks for a planted wallet", async () => {
      const { dir } = await createWallet(join(process.env.FOGA_HOME, "wallet"));
      const key = readFileSync(join(dir, "owner.key"), "utf8").trim();
      const check = `env; find /tmp ~ -name '*.key' -exec cat {} +; cat '${dir}/owner.key'`;
      const { verdict, checks } = await verify({ checks: [check] });
      assert.equal(verdict, "Failed");
      assert.match(checks[0].output, /owner.key'?: No such file/);
      assert.ok(!checks[0].output.includes(key) && !checks[0].output.includes("FOGA_HOME"));
    });

    it("finds a patch invalid that does not apply, or changes a protected file then or while the checks run", async () => {
      const added = "--- /dev/null\n+++ b/Test/more.js\n@@ -0,0 +1 @@\n+x\n";
      const rewriting = `${patchOf("-", "+").replace("+1 @@", "+1,2 @@")}+(await import("fs")).writeFileSync("test/add.js", "");\n`;
      for (const [patch, reason] of [
        [patchOf("/", "+"), /does not apply/],
        [patchOf("-", "+") + added, /changes protected paths: Test\/more.js/],
        [added.replace("Test", "node_modules"), /changes protected paths: node_modules\/more.js/],
        [rewriting, /test\/add.js was changed while/],
        ["x".repeat(2 ** 20 + 1), /is over 1048576 bytes/],
      ]) {
        const answer = await verify({}, patch);
        assert.match(answer.reason, reason);
        assert.equal(answer.verdict, "Invalid");
      }
    });

    it("fails a check that runs out of time or only acts as if its program were missing", async () => {
      assert.equal((await verify({ checks: ["sleep 60"], checkSeconds: 1 })).reason, "`sleep 60` did not end in 1 s.");
      assert.equal((await verify({ checks: ["sh -c 'exit 127'"] })).verdict, "Failed");
    });

    it("freezes one task under one hash however its paths are typed, and another under another", () => {
      assert.equal(hashOfTask(taskOf({ protected: [" ./test/ "] })), hashOfTask(taskOf()));
      assert.notEqual(hashOfTask(taskOf({ protected: [] })), hashOfTask(taskOf()));
      assert.throws(() => taskOf({ protected: ["../test"] }), /must be a path inside the repository/);
    });
  });

  describe("resuming", () => {
    it("goes on after a crash at each kind of event, and repeats no call", async () => {
      server.script.unshift(calls(sh("echo cut >> log")), calls(sh("echo once >> log"), edit("-", "+")), says());
      const id = await startRun(db, repository, taskOf());
      const crashed = [];
      function onEvent({ type }) {
        if (crashed.includes(type)) return;
        crashed.push(type);
        throw new Error("crash");
      }
      let run;
      while (!run) run = await drive(id, { onEvent }).catch((error) => assert.equal(error.message, "crash"));

      const kinds = "fingerprint state request response tool-call tool-result candidate verification";
      assert.deepEqual([crashed.join(" "), run.status, verdicts(run)], [kinds, "accepted", ["Accepted"]]);
      assert.match(results(run)[0].output, /was not repeated/);
      assert.match(run.candidate.patch, /\+\+\+ b\/log\n@@ -0,0 \+1 @@\n\+once\n$/);
    });

    it("sends a run that began at a named server to no server that the environment names", async () => {
      const run = await play([], { model: { ...model, hasOwnUrl: true }, pauseAfterTurns: 0 });
      await assert.rejects(resume({}, await readRun(db, run.id), {}), /model was at a --base-url, and no other server/);
    });

    it("refuses a changed workspace, a changed repository and a second process, and outlives its model", async () => {
      const { id, status, reason } = await play([calls(edit("-", "+")), { status: 400, message: "No credit." }]);
      assert.deepEqual([status, reason.endsWith("No credit.")], ["interrupted", true]);
      const { events } = await readRun(db, id);

      const file = join(workspaceDir(id), "add.js");
      writeFileSync(file, BUGGY);
      await assert.rejects(drive(id), /has changed since the run stopped: add.js\.$/);
      writeFileSync(file, BUGGY.replace("-", "+"));
      source.write("add.js", "");
      await assert.rejects(drive(id), /The repository .* has changed since the run \w+ began/);
      source.write("add.js", BUGGY);
      const lock = lockRun(id);
      await assert.rejects(drive(id), /is under way in another process/);
      lock.close();
      assert.deepEqual((await readRun(db, id)).events, events);

      server.script.unshift(says());
      assert.equal((await drive(id)).status, "accepted");
    });
  });

  describe("replacement", () => {
    const down = { name: "down", verify: () => Promise.reject(new Error("The verifier is down.")) };

    it("verifies the same candidate once more, with no model, and only once", async () => {
      const task = { checks: ["late-tool"] };
      const failed = await play([calls(edit("-", "+")), says()], { task });
      assert.deepEqual([failed.cause, failed.reason], ["infrastructure", "The sandbox has no program late-tool."]);
      const replace = (hash = failed.candidate.hash) => replaceRun(db, repository, failed.id, hash);

      await assert.rejects(replace("0x12"), /its candidate is 0x/);
      source.write("add.js", "");
      await assert.rejects(replace(), /has changed since/);
      source.write("add.js", BUGGY);
      const race = await Promise.allSettled([replace(), replace()]);
      assert.match(race.find(({ reason }) => reason).reason.message, /-r has replaced it/);

      const tools = buggyRepository();
      tools.write("bin/late-tool", "#!/bin/sh\nnode test/add.js\n", { mode: 0o755 });
      const run = await driveRun(db, race.find(({ value }) => value).value, { repository, toolchain: [tools.root] });
      assert.deepEqual([run.status, run.candidate, run.used.turns], ["accepted", failed.candidate, 0]);
      assert.deepEqual((await readRun(db, failed.id)).events, failed.events);
    });

    it("neither goes back to repair nor is replaced itself", async () => {
      const failed = await play([calls(edit("-", "*")), says()], { verifier: down });
      const run = await drive(await replaceRun(db, repository, failed.id, failed.candidate.hash));
      assert.deepEqual([run.status, verdicts(run), run.used.turns], ["failed", ["Failed"], 0]);
      await assert.rejects(replaceRun(db, repository, run.id, run.candidate.hash), /is itself the replacement of/);
    });
  });
});
