import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { clientSetups } from "../../node/entrances/mcp/clients.ts";

describe("MCP client set-ups", () => {
  const stdio = {
    command: "foga",
    args: ["mcp", "--cell", "/srv/my-cell/cell.config.json", "--wallet", "/srv/wallet"],
  };
  const http = { url: "http://127.0.0.1:8787/", apiKey: "<key>" };

  it("gives each client the settings that it reads (ENT-26)", () => {
    const setups = clientSetups({ name: "foga", stdio, http });
    const settings = (client, transport) =>
      JSON.parse(setups.find((each) => each.client === client && each.transport === transport).text);
    const url = "http://127.0.0.1:8787/mcp";
    const headers = { Authorization: "Bearer <key>" };

    assert.deepEqual(settings("Claude Desktop", "stdio"), { mcpServers: { foga: stdio } });
    assert.deepEqual(settings("Cursor", "stdio"), { mcpServers: { foga: stdio } });
    assert.deepEqual(settings("Claude Code", "http"), { mcpServers: { foga: { type: "http", url, headers } } });
    assert.deepEqual(settings("VS Code", "http"), { servers: { foga: { type: "http", url, headers } } });
    assert.deepEqual(settings("Cursor", "http"), { mcpServers: { foga: { url, headers } } });
    assert.deepEqual(settings("Windsurf", "http"), { mcpServers: { foga: { serverUrl: url, headers } } });
  });

  it("quotes a command so that a shell gives back every word as it was (ENT-26)", () => {
    const args = ["mcp", "--cell", `/home/a b/it's $HOME "x" *`];
    const setups = clientSetups({ name: "foga", stdio: { command: "foga", args, env: { FOGA_HOME: "/a b" } } });
    const { text } = setups.find(({ client }) => client === "Claude Code");
    const words = execFileSync("sh", ["-c", `printf '%s\\n' ${text}`], { encoding: "utf8" });
    const expected = ["claude", "mcp", "add", "foga", "--env", "FOGA_HOME=/a b", "--", "foga", ...args];
    assert.deepEqual(words.trimEnd().split("\n"), expected);
  });

  it("are in the manual as they are made (ENT-26)", () => {
    const bare = (text) => text.replace(/\s/g, "");
    const manual = bare(readFileSync(new URL("../../docs/agents.md", import.meta.url), "utf8"));
    for (const { client, text } of clientSetups({ name: "foga", stdio, http }))
      assert.ok(manual.includes(bare(text)), client);
  });
});
