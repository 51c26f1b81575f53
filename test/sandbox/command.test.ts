import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, watch, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { openSandbox } from "../../core/sandbox/command.ts";
import { scratchDir } from "../support/files.ts";
import { needsSandbox } from "../support/sandbox.ts";

function plant(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

async function withEnv(changes, work) {
  const before = { ...process.env };
  Object.assign(process.env, changes);
  try {
    return await work();
  } finally {
    for (const name of Object.keys(changes)) delete process.env[name];
    Object.assign(process.env, before);
  }
}

describe("the command sandbox", () => {
  needsSandbox();
  const home = scratchDir();
  const workspace = join(home, "it's [a] --tmpfs project");
  const wallet = plant(join(home, ".wallets/main.json"), "planted key");
  const keyInside = plant(join(workspace, ".foga/operator.json"), "planted key");
  plant(join(workspace, "notes.txt"), "hello");
  plant(join(workspace, ".git/config"), "");

  let sandbox;
  before(async () => {
    sandbox = await withEnv({ HOME: home, FOGA_HOME: dirname(keyInside) }, () => openSandbox({ workspace }));
  });
  after(() => sandbox?.close());
  const sh = (script, options) => sandbox.run(["sh", "-c", script], options);

  it("reads and writes its workspace, and leaves nothing else in it", async () => {
    const { ending, exitCode, stdout, stderr } = await sh("cat notes.txt - | tee copy; echo no >&2; exit 7", {
      input: "!",
    });
    assert.deepEqual([ending, exitCode, `${stdout}`, `${stderr}`], ["exited", 7, "hello!", "no\n"]);
    assert.deepEqual(readdirSync(workspace).sort(), [".foga", ".git", "copy", "notes.txt"]);
  });

  it("cannot read a wallet planted in the home folder, by its path or through a link", async () => {
    symlinkSync(wallet, join(workspace, "link"));
    for (const path of [wallet, "../.wallets/main.json", "link", keyInside]) {
      const { exitCode, stdout, stderr } = await sandbox.run(["cat", path]);
      assert.deepEqual([exitCode, `${stdout}`], [1, ""]);
      assert.match(`${stderr}`, /No such file|not permitted/);
    }
  });

  it("bounds a process's memory, a file's size, the folders in memory and the number of processes", async function () {
    if (process.platform !== "linux") this.skip();
    const refused = {
      'node -e "new ArrayBuffer(5 * 2 ** 30)"': /allocation failed/,
      "trap '' XFSZ; truncate -s 3G huge": /File too large/,
      "fallocate -l 65M /tmp/fill": /No space left/,
      "fallocate -l 65M /dev/shm/fill": /No space left/,
      "touch /dev/fill": /Read-only file system/,
      "prlimit --nproc=1025 true": /not permitted/,
    };
    for (const [script, error] of Object.entries(refused)) assert.match(`${(await sh(script)).stderr}`, error, script);
  });

  it("stops a command whose processes together take too much memory, or whose files too much disk", async function () {
    if (process.platform !== "linux") this.skip();
    const limits = { maxMemoryBytes: 100 * 2 ** 20, maxDiskBytes: 32 * 2 ** 20 };
    const holding = `node -e 'kept = Buffer.alloc(40 * 2 ** 20, 1); setTimeout(() => {}, process.argv[1])'`;
    assert.equal((await sh(`${holding} 600`, limits)).ending, "exited");
    assert.equal(
      (await sh(`for n in 1 2 3; do (setsid ${holding} 50000 &); done; sleep 50`, limits)).ending,
      "overdrawn",
    );
    const filling = "mkdir fill; for n in $(seq 400); do fallocate -l 8M fill/$n; sleep 0.05; done";
    assert.equal((await sh(filling, limits).finally(() => sh("rm -r fill"))).ending, "overdrawn");
  });

  it("changes nothing outside the workspace, nor git's settings", async () => {
    await sh("echo x > ../outside; echo x > .git/config");
    assert.equal(existsSync(join(home, "outside")), false);
    assert.equal(readFileSync(join(workspace, ".git/config"), "utf8"), "");
  });

  it("inherits no variable, and passes each word as it is", async () => {
    const { stdout } = await withEnv({ PLANTED: "key" }, () => sandbox.run(["env"], { env: { ASKED: "1" } }));
    assert.deepEqual(`${stdout}`.match(/^\w+/gm), ["PATH", "HOME", "TMPDIR", "ASKED"]);
    const words = ["$HOME", "a'b", "; touch x", "*", "`id`", "\n", ""];
    assert.equal(`${(await sandbox.run(["printf", "%s|", ...words])).stdout}`, `${words.join("|")}|`);
  });

  it("runs Node, which cannot reach a server on this machine", async () => {
    const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
    await once(server, "listening");
    const script = `net.connect(${server.address().port}, "127.0.0.1", process.exit).on("error", (e) => console.log(e.code))`;
    const { stdout } = await sandbox.run(["node", "-e", script]).finally(() => server.close());
    assert.match(`${stdout}`, /^(ECONNREFUSED|EPERM)/);
  });

  it("keeps both ends of long output", async () => {
    const { stdout, isTruncated, exitCode } = await sandbox.run(["seq", "100000"], { maxOutputBytes: 14 });
    assert.deepEqual([`${stdout}`, isTruncated, exitCode], ["1\n2\n3\n4100000\n", true, 0]);
  });

  it("ends a command whose time is up", async () => {
    const { ending, exitCode } = await sandbox.run(["sleep", "600"], { timeoutMs: 200 });
    assert.deepEqual([ending, exitCode], ["timedOut", null]);
  });

  it("ends the whole tree when cancelled, a child in a session of its own included", async function () {
    if (process.platform !== "linux") this.skip();
    const stop = new AbortController();
    const watcher = watch(workspace, (_, name) => name === "started" && stop.abort());
    const { ending } = await sh("setsid flock lock sh -c 'touch started; sleep 600' & sleep 600", {
      signal: stop.signal,
    });
    watcher.close();
    assert.equal(ending, "cancelled");
    assert.equal((await sandbox.run(["flock", "--wait", "30", "lock", "true"])).exitCode, 0);
  });

  it("keeps two sandboxes of one process apart, and can be read-only", async () => {
    const other = await openSandbox({ workspace: scratchDir(), isReadOnly: true });
    const results = await Promise.all([
      other.run(["cat", join(workspace, "notes.txt")]),
      other.run(["touch", "new"]),
      sandbox.run(["cat", "notes.txt"]),
    ]).finally(other.close);
    assert.deepEqual(
      results.map(({ exitCode }) => exitCode),
      [1, 1, 0],
    );
  });

  it("refuses the home folder as a workspace, a folder outside it, and what is no command", async () => {
    await withEnv({ HOME: home }, () =>
      assert.rejects(openSandbox({ workspace: home }), /holds the whole home folder/),
    );
    await assert.rejects(openSandbox({ workspace: wallet }), /is not a folder/);
    await assert.rejects(sandbox.run(["ls"], { cwd: ".." }), { message: ".. is outside the workspace." });
    await assert.rejects(sandbox.run(["A=1", "ls"]), { message: "A command begins with the name of a program." });
    await assert.rejects(sandbox.run(["echo", "x".repeat(200_000)]), /longer than 120000 bytes/);
  });

  it("says what to install where there is no sandbox", async function () {
    if (process.platform !== "linux") this.skip();
    const opening = withEnv({ PATH: scratchDir() }, () => openSandbox({ workspace }));
    await assert.rejects(opening, { name: "NoSandbox", message: /bwrap: not found/, next: /install bubblewrap/ });
  });
});
