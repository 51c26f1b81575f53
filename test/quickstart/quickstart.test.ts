import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { claimFolder, folderAt } from "../../tasks/quickstart/folder.ts";
import { readOptions, usualOrFree } from "../../tasks/quickstart/options.ts";
import { judge, stdioTrial } from "../../tasks/quickstart/self-test.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";
import { assertRefused } from "../support/project.ts";

const REWARD = "1000000000000000";

describe("the quickstart", () => {
  const foga = scratchFoga();
  const dir = join(foga.home, "quickstart");
  const readJson = (name) => JSON.parse(readFileSync(join(dir, name), "utf8"));
  const QUICKSTART = ["quickstart", "--json", "--port", "0"];
  let running;
  let ready;

  before(async () => {
    running = await foga.start([...QUICKSTART, "--listen", "127.0.0.1:0"]).ready("\n");
    ready = JSON.parse(running.output.stdout);
  });
  after(() => running?.stop());

  async function get(path) {
    const answer = await fetch(`${ready.url}/api/${path}`, { headers: { authorization: `Bearer ${ready.apiKey}` } });
    return (await answer.json()).output;
  }

  /** Takes a tender as an agent would, and gives what it paid. */
  async function take(transport, tokenId) {
    const client = new Client({ name: "test", version: "0" });
    await client.connect(transport);
    async function call(name, input) {
      const { structuredContent, content, isError } = await client.callTool({ name, arguments: input });
      assert(!isError, JSON.stringify(content));
      return structuredContent;
    }
    try {
      const { skill, input } = (await call("tender_precheck", { tokenId })).result.tender.task;
      const { resultHash } = (await call("skill_run", { skill, input, tokenId })).output;
      return (await call("tender_submit", { tokenId, resultHash })).output.paidWei;
    } finally {
      await client.close();
    }
  }

  it("serves a cell with standing, both skills and its documents, and leaves two tenders open (NODE-34)", async () => {
    assert.equal(ready.cell, join(dir, "cell.config.json"));
    assert.equal(readJson("cell.config.json").identity.account, ready.account);
    assert.equal((await get(`kya_check?address=${ready.account}`)).level, 2);
    const { skills } = await get("cell_manifest");
    assert.deepEqual(skills.map(({ name }) => name).sort(), ["finch-extract-verify", "foga-probe"]);
    assert.match(readFileSync(join(dir, "documents/agent-card.json"), "utf8"), /foga-probe/);
    assert.deepEqual((await get("tender_list")).tenders.map(({ tokenId }) => tokenId).sort(), ["1", "2"]);
  });

  it("tests each entrance itself (NODE-35)", () => {
    const all =
      "health, a public read, a pre-check with the key, MCP over HTTP, the agent card, an A2A quote, MCP over stdio";
    assert(running.output.stderr.includes(`The self-test passed: ${all}.`), running.output.stderr);
  });

  it("writes settings with which a real client earns a tender, over HTTP and over stdio (NODE-36, FF-46)", async () => {
    const { url, headers } = readJson("clients/cursor.http.json").mcpServers.foga;
    assert.equal(
      await take(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), "1"),
      REWARD,
    );

    const stdio = readJson("clients/claude-desktop.stdio.json").mcpServers.foga;
    assert.equal(await take(new StdioClientTransport({ ...stdio, stderr: "ignore" }), "2"), REWARD);
  });

  it("lets only its user read the files that hold the key", () => {
    assert(readFileSync(join(dir, "connect.md"), "utf8").includes(ready.apiKey));
    for (const name of ["connect.md", "clients/cursor.http.json"])
      assert.equal(statSync(join(dir, name)).mode & 0o077, 0);
  });

  it("names a command that posts more tenders (NODE-36)", async () => {
    const [, printed] = /Post two more tenders +(?:npx )?foga (.+)/.exec(running.output.stderr);
    const { stdout } = await foga.run([...printed.split(" "), "--json"]);
    assert.deepEqual(
      JSON.parse(stdout).tenders.map(({ tokenId }) => tokenId),
      ["3", "4"],
    );
  });

  it("does not clear the folder of one that is running (NODE-37)", async () => {
    await assert.rejects(
      claimFolder(folderAt(dir), scratchDir()),
      /A quickstart is already running in .* as process \d+/,
    );
    assert(existsSync(ready.cell));
  });

  it("stops cleanly, and a rerun keeps the wallet, the paths and the user's files (NODE-37, FF-52, FF-54)", async () => {
    const first = readJson("cell.config.json");
    const writeAhead = readFileSync(join(dir, "cell.sqlite-wal"));
    const { code, stdout } = await running.stop();
    running = undefined;
    assert.deepEqual([code, stdout.trimEnd().split("\n").length], [0, 1]);
    assertRefused(await foga.run(["quickstart", "tenders"]), /^No quickstart is running in/, /foga quickstart/);

    // As a kill would have left it.
    writeFileSync(join(dir, "cell.sqlite-wal"), writeAhead);
    writeFileSync(join(dir, "notes.txt"), "mine");
    const rerun = await foga.run([...QUICKSTART, "--exit", "--no-serve", "--no-tenders", "--name", "second"]);
    assert.equal(rerun.code, 0, rerun.stderr);
    const { url, cell, tenders } = JSON.parse(rerun.stdout);
    const { name, identity } = readJson("cell.config.json");
    assert.deepEqual(
      [url, cell, tenders, name, identity.owner],
      [null, ready.cell, [], "second", first.identity.owner],
    );
    assert.equal(readFileSync(join(dir, "notes.txt"), "utf8"), "mine");
    assert.deepEqual(readdirSync(join(dir, "clients")), ["claude-desktop.stdio.json", "cursor.stdio.json"]);
    assert.match(rerun.stderr, /^ {2}These are in .*connect\.md$/m);
  });
});

describe("what the quickstart refuses", () => {
  it("a folder that is not a quickstart's, and a wallet inside its own (NODE-37)", async () => {
    const dir = scratchDir();
    mkdirSync(join(dir, "documents"));
    await assert.rejects(claimFolder(folderAt(dir), scratchDir()), /holds files that are not a quickstart's/);
    assert.deepEqual(readdirSync(dir), ["documents"]);

    for (const wallet of [dir, join(dir, "..wallet")]) {
      await assert.rejects(claimFolder(folderAt(dir), wallet), /is inside .*, which each quickstart clears/);
    }
  });

  it("a taken port that was asked for, while a usual one gives way to a free one (NODE-37, FF-51)", async () => {
    const taken = createServer().listen(0, "127.0.0.1");
    await once(taken, "listening");
    const { port } = taken.address();
    try {
      await assert.rejects(readOptions({ port: String(port) }), {
        message: `Port ${port} cannot be used (EADDRINUSE).`,
      });
      assert.notEqual(await usualOrFree(port), port);
    } finally {
      taken.close();
    }
  });

  it("bad options", async () => {
    const free = { port: "0", listen: "0" };
    await assert.rejects(readOptions({ ...free, port: "eight" }), { message: "--port is not a number." });
    await assert.rejects(readOptions({ ...free, port: "70000" }), /Port 70000 cannot be used/);
    await assert.rejects(readOptions({ ...free, listen: "here" }), /"here" is not an address to listen on/);
    await assert.rejects(readOptions({ ...free, name: "../x" }), /--name must be 1 to 64 letters/);
    await assert.rejects(readOptions({ ...free, noServe: true }), { message: "--listen has no use with --no-serve." });
  });

  it("a stdio server that ends at once, in that server's own words (NODE-35, FF-51)", async () => {
    const trial = stdioTrial({ command: process.execPath, args: ["--eval", "console.error('no such cell')"] });
    await assert.rejects(judge([trial]), /The self-test failed at MCP over stdio, which answered: no such cell/);
  });
});
