import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { serveModel } from "../support/models.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { codeIn, untilExists } from "./command.ts";
import { BUGGY, buggyRepository, calls, fixAfterOneFailure, sh } from "./support.ts";

describe("foga code", () => {
  needsSandbox();
  let server;
  before(async () => {
    server = await serveModel("openai-compatible");
  });
  after(() => server?.close());

  it("takes a goal in a plain repository through a kill and a failed verification to exit 3, and 0 once authorized", async () => {
    const { root, git, write } = buggyRepository();
    write("notes.txt", "mine");
    const { code, json, cache } = codeIn(root, server);
    server.script.push(calls(sh("echo once >> log; sleep 600")), ...fixAfterOneFailure(), { status: 400 });

    const { child, ended } = code("Make add add", "--model-name", "scripted");
    await untilExists(child, () => globSync(join(cache, "workspaces/*/log"))[0]);
    child.kill("SIGKILL");
    const { stdout, stderr } = await ended;
    assert.match(stdout, /Check +npm test\nProtected +\*\*\/test, .*package.json.*\nAuthority +0x\w{40}\n/, stderr);

    const accepted = await json();
    assert.deepEqual([accepted.code, accepted.status, accepted.used.repairs], [3, "accepted", 1], accepted.stderr);
    assert.match(accepted.stderr, /was not repeated[\s\S]*Failed: `npm test` exited with 1[\s\S]*Accepted/);
    assert.equal(git("status", "--porcelain"), "?? notes.txt");

    const completed = await json("authorize");
    assert.deepEqual([completed.code, completed.status], [0, "completed"]);
    assert.equal((await json("apply")).code, 0);
    const read = (path) => readFileSync(join(root, path), "utf8");
    assert.deepEqual(["add.js", "log", "notes.txt"].map(read), [BUGGY.replace("-", "+"), "once\n", "mine"]);
  });
});
