import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connectMcp } from "../../core/mcp/client.ts";
import { configuredServer } from "../../core/mcp/config.ts";
import { createFetcher } from "../../core/net/fetcher.ts";
import { scratchDir } from "../support/files.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { SERVER_PATH, serveToolbox } from "./server.ts";

const TOKEN = "s3cret-t0ken-value";
const FLOODED = { name: "McpError", message: 'The MCP server "box" sent more than 4194304 bytes at once.' };

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe("the MCP client", () => {
  describe("over HTTP", () => {
    let toolbox;
    let session;
    const connect = (options) =>
      connectMcp({ name: "box", url: toolbox.url, headers: { authorization: `Bearer ${TOKEN}` } }, options);
    before(async () => {
      toolbox = await serveToolbox();
    });
    beforeEach(async () => {
      session = await connect();
    });
    afterEach(() => session.close());
    after(() => toolbox.close());

    it("lists and calls tools, with the configured headers", async () => {
      assert.deepEqual(
        (await session.tools()).map(({ name }) => name),
        ["count", "process", "read", "write", "get", "refuse", "flood", "hang"],
      );
      const outcome = await session.call("count", { text: "a b" });
      assert.deepEqual(outcome, { isError: false, text: "counted", structured: { words: 2 } });
      assert.deepEqual([...new Set(toolbox.seen)], [`Bearer ${TOKEN}`]);
    });

    it("gives a tool's failure as an outcome, without the credential that it quotes", async () => {
      const { isError, text } = await session.call("refuse", { text: TOKEN });
      assert.deepEqual([isError, text], [true, "No: [hidden]"]);
    });

    it("cancels a call at the server too, and goes on working", async () => {
      const stop = new AbortController();
      const [hanging, cancelled] = [once(toolbox.events, "hanging"), once(toolbox.events, "cancelled")];
      const call = assert.rejects(session.call("hang", {}, stop.signal), { message: "enough" });
      await hanging;
      stop.abort(new Error("enough"));
      await Promise.all([call, cancelled]);
      assert.equal((await session.call("count", { text: "a" })).structured.words, 1);
    });

    it("stops reading an answer at its limit", () => assert.rejects(session.call("flood", {}), FLOODED));

    it("goes through the guard that it is given", async () => {
      const requests = toolbox.seen.length;
      await assert.rejects(connect({ fetch: createFetcher().fetch }), {
        name: "McpError",
        message: /private or local/,
      });
      assert.equal(toolbox.seen.length, requests);

      const allowed = await connect({ fetch: createFetcher({ allow: ["loopback"] }).fetch });
      assert.equal((await allowed.call("count", { text: "a" }).finally(allowed.close)).structured.words, 1);
    });
  });

  describe("over stdio", () => {
    it("gives a program what it needs to start and no key, bounds its answers, and ends it (FF-47)", async () => {
      process.env.FOGA_TRIAL_KEY = TOKEN;
      const server = { name: "box", command: process.execPath, args: [SERVER_PATH], env: { OWN: "1" }, sandbox: false };
      const session = await connectMcp(server).finally(() => delete process.env.FOGA_TRIAL_KEY);
      const { env, pid } = JSON.parse((await session.call("process", {})).text);
      try {
        assert.deepEqual([env.OWN, env.PATH, env.FOGA_TRIAL_KEY], ["1", process.env.PATH, undefined]);
        await assert.rejects(session.call("flood", {}), FLOODED);
      } finally {
        await session.close();
      }
      while (isAlive(pid)) await sleep(20);
    });

    it("names a program that does not exist", () =>
      assert.rejects(connectMcp({ name: "box", command: join(scratchDir(), "absent"), sandbox: false }), {
        name: "McpError",
        message: /"box" failed: .*ENOENT/,
      }));
  });

  describe("a program, by default", () => {
    needsSandbox();
    const [cwd, notes, drafts] = [scratchDir(), scratchDir(), scratchDir()];
    const program = { name: "box", command: "node", args: [SERVER_PATH], cwd };

    it("has the network, its own variables and the folders that are named, and cannot read the keys beside its list", async () => {
      const toolbox = await serveToolbox();
      for (const path of [join(cwd, "operator.key"), join(notes, "note")]) writeFileSync(path, "text");
      const session = await connectMcp({ ...program, env: { OWN: "1" }, read: [notes], write: [drafts] });
      const said = async (tool, input) => (await session.call(tool, input)).text;
      try {
        assert.equal(await said("read", { path: "operator.key" }), "ENOENT");
        assert.equal(await said("read", { path: join(notes, "note") }), "text");
        assert.equal(await said("write", { path: join(notes, "note") }), "EROFS");
        await said("write", { path: join(drafts, "draft") });
        assert.equal(readFileSync(join(drafts, "draft"), "utf8"), "written");
        assert.equal(JSON.parse(await said("process", {})).env.OWN, "1");
        await said("get", { url: toolbox.url });
        assert.equal(toolbox.seen.length, 1);
      } finally {
        await session.close().finally(toolbox.close);
      }
    });

    it("starts through a link, as a package's command does", async () => {
      const link = join(scratchDir(), "server.ts");
      symlinkSync(SERVER_PATH, link);
      const session = await connectMcp({ ...program, args: [link] });
      assert.equal((await session.call("count", { text: "a b" }).finally(session.close)).structured.words, 2);
    });

    it("is not lent the folder of its list", () =>
      assert.rejects(connectMcp({ ...program, read: ["."] }), { message: /may not have the folder of its list/ }));

    it("is said to be confined when it does not start", () =>
      assert.rejects(connectMcp({ ...program, command: "absent" }), { name: "McpError", next: /runs in a sandbox/ }));
  });

  describe("its file", () => {
    function read(servers, environment = {}, schema = "foga.mcp-servers/1") {
      const path = join(scratchDir(), "mcp-servers.json");
      writeFileSync(path, `\ufeff${JSON.stringify({ schema, servers })}\r\n`);
      return Object.assign(configuredServer(path, "box", environment), { path });
    }
    const KEYED = { box: { command: "box", env: { KEY: ["$", "{BOX_KEY}"].join("") } } };

    it("takes secrets from the environment, and starts a program beside the file", async () => {
      const reading = read(KEYED, { BOX_KEY: TOKEN });
      const { env, cwd } = await reading;
      assert.deepEqual([env, cwd], [{ KEY: TOKEN }, dirname(reading.path)]);
    });

    for (const [what, reading, message] of [
      ["a missing variable", () => read(KEYED), /box needs the variable BOX_KEY/],
      ["a missing server", () => read({}), /No MCP server named "box" is configured/],
      ["another version", () => read({}, {}, "foga.mcp-servers/2"), /foga.mcp-servers\/2, from a later release/],
      ["an unknown field", () => read({ box: { command: "a", arg: [] } }), /servers.box.arg is unknown/],
      ["two ways at once", () => read({ box: { command: "a", url: "https://a.example" } }), /must have either command/],
    ]) {
      it(`refuses ${what}`, () => assert.rejects(reading(), { message }));
    }
  });
});
