import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ClientFactory } from "@a2a-js/sdk/client";
import { readBook } from "../../core/world/book.ts";
import { agentCardOf } from "../../features/documents/agent-card.ts";
import { cardOf } from "../../features/documents/card.ts";
import { mcpServerOf } from "../../features/documents/mcp-server.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { outputOf, roomyCell } from "../skills/support.ts";
import { freePort } from "../support/project.ts";

describe("what a cell says of itself", () => {
  let rig, server, url, probe;

  before(async () => {
    const listen = `127.0.0.1:${await freePort()}`;
    url = `http://${listen}`;
    rig = await roomyCell({ runtime: { http: { publicUrl: url } } });
    probe = outputOf(await rig.invoke("skill_mint", { skill: "foga-probe" }));
    outputOf(await rig.invoke("skill_mint", { skill: "finch-extract-verify", offer: false }));
    server = await serveEntrances(rig.catalog, { listen });
  });
  after(async () => {
    await server.close();
    await rig.close();
  });

  const get = async (path) => (await fetch(url + path)).json();
  const servedAt = (publicUrl, presence) => {
    const { config } = rig.cell;
    return { ...config, presence: { ...config.presence, ...presence }, runtime: { http: { publicUrl } } };
  };

  it("gives its manifest before any build, with an address book that needs no running cell (FF-42)", async () => {
    const { schema, identity, skills, endpoints, covenants, world } = await get("/.well-known/foga-cell.json");
    assert.deepEqual(
      [schema, identity.account, endpoints.mcp],
      ["foga.cell-manifest/1", rig.cell.address, `${url}/mcp`],
    );
    assert.deepEqual(
      skills.map(({ name, tokenId, packageHash }) => [name, tokenId, packageHash]),
      [["foga-probe", probe.tokenId, probe.packageHash]],
    );
    assert.deepEqual([covenants.world.length, covenants.missing], [11, []]);

    writeFileSync(join(rig.dir, "copy.json"), JSON.stringify(world));
    assert.deepEqual(await readBook(join(rig.dir, "copy.json")), rig.cell.book);
  });

  it("tells the public no path and no endpoint of its chain (ENT-7)", async () => {
    for (const path of ["/.well-known/foga-cell.json", "/api/docs_status"])
      assert.equal(JSON.stringify(await get(path)).includes(rig.dir), false);
  });

  it("names the standards that its world lacks (NODE-45)", async () => {
    const { book } = rig.cell;
    const contracts = Object.fromEntries(Object.entries(book.contracts).filter(([id]) => !id.startsWith("8471/")));
    assert.deepEqual((await cardOf({ ...rig.cell, book: { ...book, contracts } }, "w")).covenants.missing, [8471]);
  });

  it("has an A2A card by which the official client gets a quote, and so does a 0.3 one (ENT-27)", async () => {
    outputOf(await rig.invoke("docs_publish"));
    const card = await get("/.well-known/agent-card.json");
    const interfaceAt = (protocolVersion) => ({ url: `${url}/a2a`, protocolBinding: "JSONRPC", protocolVersion });
    assert.deepEqual(card.supportedInterfaces, [interfaceAt("1.0"), interfaceAt("0.3")]);
    assert.deepEqual(card.capabilities, { streaming: false, pushNotifications: false, extendedAgentCard: false });
    assert.deepEqual(
      card.skills.map(({ name }) => name),
      ["foga-probe 1.0.0"],
    );
    const [quote, tender] = card.skills[0].examples.map((example) => JSON.parse(example));
    assert.equal(tender.foga.mode, "tender");

    const client = await new ClientFactory().createFromUrl(url);
    const schemes = Object.entries((await client.getAgentCard()).securitySchemes);
    assert.deepEqual(
      schemes.map(([name, { scheme }]) => [name, scheme.value.scheme]),
      [
        ["api-key", "Bearer"],
        ["wallet-signature", "FOGA-EIP712"],
      ],
    );
    const parts = [{ content: { $case: "data", value: quote } }];
    const task = await client.sendMessage({ message: { messageId: "new", role: 1, parts } });
    assert.equal(task.artifacts[0].parts[0].content.value.foga.quote.skills[0].packageHash, probe.packageHash);

    const message = { kind: "message", messageId: "old", role: "user", parts: [{ kind: "data", data: quote }] };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "message/send", params: { message } });
    const reply = await fetch(card.url, { method: "POST", headers: { "content-type": "application/json" }, body });
    assert.equal((await reply.json()).result.status.state, "completed");
  });

  it("lists no interface and no remote without a public URL (ENT-27)", async () => {
    const config = servedAt(undefined);
    const card = await agentCardOf({ ...rig.cell, config });
    assert.deepEqual([card.supportedInterfaces, card.url, mcpServerOf(config).remotes], [[], undefined, []]);
  });

  it("has an entry that keeps to the MCP registry's limits", () => {
    const { name, description, remotes } = mcpServerOf(
      servedAt("https://Agents.Example.com:8443/cells/a/", { description: "💡".repeat(101) }),
    );
    assert.deepEqual(
      [name, description, remotes[0].url],
      ["com.example.agents/test", `${"💡".repeat(99)}…`, "https://agents.example.com:8443/cells/a/mcp"],
    );
  });
});
