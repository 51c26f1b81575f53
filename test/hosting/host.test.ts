import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pino } from "pino";
import { identityOf } from "../../features/birth/identity.ts";
import { migrateCell } from "../../features/birth/migration.ts";
import { passesOf } from "../../features/console/passes.ts";
import { keepContent } from "../../features/content/content.ts";
import { FEATURES } from "../../features/index.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { signRequest } from "../../node/access/signing.ts";
import { GROUP_NAMES } from "../../node/groups.ts";
import { openCell } from "../../node/open.ts";
import { startHost } from "../../tasks/node/cells.ts";
import { assertRefusal, outputOf, REWARD, SKILL } from "../gates/market.ts";
import { call, connectHttp, INPUT } from "../protocols/support.ts";
import { CALLERS, editFile, startCell } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";
import { until } from "../support/waiting.ts";
import { startTenants } from "./support.ts";

const SECRET = "adasecret";
const TOKEN = "the host's own";

describe("a host of many cells", () => {
  const lines = [];
  const keys = {};
  let tenants;
  let host;

  const cellOf = (name) => host.catalogs.get(name).cell;
  const invoke = (name, capability, input) => host.catalogs.get(name).invoke(capability, input, CALLERS.admin);
  const bearer = (token) => ({ authorization: `Bearer ${token}` });

  async function ask(path, { body, headers } = {}) {
    const posting = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(host.url + path, {
      ...posting,
      headers: { "content-type": "application/json", ...headers },
    });
    const text = await response.text();
    return { status: response.status, text, json: () => JSON.parse(text) };
  }

  before(async () => {
    const groups = GROUP_NAMES;
    tenants = await startTenants({ ada: { groups }, bob: { groups, http: { publicUrl: "https://bob.example" } } });
    const { folder, ada, endpoints } = tenants;
    writeFileSync(join(ada.dir, ".env"), `\uFEFFANTHROPIC_API_KEY=${SECRET}\r\n`);
    mkdirSync(join(folder, "broken"));
    writeFileSync(join(folder, "broken", "cell.config.json"), "{}");
    mkdirSync(join(folder, "copy"));
    cpSync(ada.configPath, join(folder, "copy", "cell.config.json"));
    mkdirSync(join(folder, "no-cell"));

    const log = pino({}, { write: (line) => lines.push(JSON.parse(line)) });
    host = await startHost({ folder, endpoints, listen: "127.0.0.1:0", token: TOKEN, log });
    for (const name of ["ada", "bob"]) {
      keys[name] = await apiKeys(cellOf(name).store).create({ id: "agent", visibility: "operator" });
    }
  });
  after(async () => {
    await host.stop();
    await tenants.close();
  });

  it("serves each cell under its prefix, and at a host name that is its alone", async () => {
    const { endpoints, status } = (await ask("/cells/ada")).json();
    assert.equal(endpoints.mcp, `${host.url}/cells/ada/mcp`);
    assert.ok(JSON.stringify(status).includes(tenants.ada.address));
    assert.equal((await ask("/cells/bob/healthz")).json().account, tenants.bob.address);
    assert.match((await ask("/cells/ada/console")).text, /<title>FOGA console/);

    const atBobs = (path) =>
      new Promise((resolve) => get(host.url + path, { headers: { host: "bob.example" } }, resolve));
    assert.equal((await json(await atBobs("/healthz"))).account, tenants.bob.address);
    assert.equal((await atBobs("/cells/ada/healthz")).resume().statusCode, 404);

    const client = await connectHttp({ url: `${host.url}/cells/bob`, headersOf: () => bearer(keys.bob) });
    assert.ok(JSON.stringify(await call(client, "cell_status")).includes(tenants.bob.address));
    await client.close();
  });

  it("leaves out a cell that cannot be opened, and says why to its own token alone", async () => {
    const { cells, failures } = (await ask("/healthz", { headers: bearer(TOKEN) })).json();
    assert.deepEqual(
      [cells, Object.keys(failures)],
      [
        ["ada", "bob"],
        ["broken", "copy"],
      ],
    );
    assert.match(failures.broken, /is not a valid cell's file/);
    assert.equal(failures.copy, `Its account, ${tenants.ada.address}, is also that of ada. Give each its own.`);
    assert.equal((await ask("/cells/broken/healthz")).text, (await ask("/cells/nobody")).text);

    const { text } = await ask("/metrics", { headers: bearer(TOKEN) });
    assert.match(text, /^foga_cell_up{cell="ada"} 1$.*^foga_cell_up{cell="broken"} 0$.*^process_resident_memory/ms);
    for (const headers of [{}, bearer(keys.ada)]) {
      assert.deepEqual(Object.keys((await ask("/healthz", { headers })).json()), ["ok", "version"]);
      assert.equal((await ask("/metrics", { headers })).status, 403);
    }
  });

  it("has one connection and one follower, which tells each cell's watchers what concerns it", async () => {
    const [ada, bob] = [cellOf("ada"), cellOf("bob")];
    assert.deepEqual([ada.chain === bob.chain, ada.follower === bob.follower], [true, true]);
    for (const name of ["ada", "bob"]) {
      const verdict = () => cellOf(name).store.facts.get("safety.verdict");
      assert.equal(await verdict(), undefined);
      outputOf(await tenants[name].invoke("guardian_suspend", { reason: "a drill" }));
      await until(verdict);
      outputOf(await tenants[name].invoke("guardian_resume", { reason: "it is over" }));
      await until(async () => (await verdict()) === "Satisfied");
    }
  });

  it("takes no cell's key, signature or console session at another", async () => {
    const refusal = async (...request) => (await ask(...request)).json().reason;
    assert.equal(
      await refusal("/cells/bob/api/cell_status", { headers: bearer(keys.ada) }),
      "This API key is unknown or revoked.",
    );

    const cell = { chainId: cellOf("ada").chain.id, account: tenants.ada.address };
    const signed = async (request) => ({
      headers: { authorization: await signRequest({ signer: tenants.ada.keys.owner, cell, request }) },
    });
    const path = "/cells/ada/api/cell_status";
    assert.equal((await ask(path, await signed({ method: "GET", path }))).status, 200);
    const bobs = path.replace("ada", "bob");
    for (const request of [undefined, { method: "GET", path: bobs }]) {
      assert.match(await refusal(bobs, await signed(request)), /^The signature is not one by 0x\w+ for the cell/);
    }

    const { token: session } = await passesOf(cellOf("ada").store, "session").issue();
    const visit = { headers: { origin: host.url }, body: { session, calls: [] } };
    assert.equal((await ask("/cells/ada/console/invoke", visit)).status, 200);
    assert.equal(await refusal("/cells/bob/console/invoke", visit), "Your session has ended. Sign in again.");
  });

  it("shows nothing of one cell in any read of another, even to its owner and by the right ids", async () => {
    const { ada } = tenants;
    const tender = await ada.post();
    const paid = await invoke("ada", "tender_submit", { ...tender.submission, jobId: SECRET });
    outputOf(paid);
    outputOf(await invoke("ada", "skill_run", { skill: SKILL, input: INPUT, jobId: `${SECRET}-run` }));
    outputOf(await invoke("ada", "memory_create", { space: SECRET }));
    outputOf(
      await invoke("ada", "memory_record", { space: SECRET, basedOn: 1, source: "me", text: `It is ${SECRET}.` }),
    );
    outputOf(await invoke("bob", "memory_create", { space: "own" }));
    const { holdId } = await invoke("ada", "lease_request", { holder: `key:${SECRET}`, commands: [SECRET] });
    cpSync(join(ada.dir, "skills", SKILL), join(ada.dir, "skills", SECRET), { recursive: true });

    const ids = {
      jobId: SECRET,
      holdId,
      operationId: paid.operations[0].operationId,
      space: SECRET,
      skill: SECRET,
      text: SECRET,
      query: SECRET,
      tokenId: tender.tokenId,
    };
    async function readsThatTell(name) {
      const telling = new Set();
      for (const { name: read, input, action } of FEATURES.flatMap(({ capabilities = [] }) => capabilities)) {
        if (action !== "read") continue;
        const fitting = Object.fromEntries(Object.entries(ids).filter(([field]) => field in input.shape));
        for (const given of [{}, fitting, ...("space" in fitting ? [{ ...fitting, space: "own" }] : [])]) {
          const { output } = await invoke(name, read, given);
          if (JSON.stringify(output ?? "").includes(SECRET)) telling.add(read);
        }
      }
      return [...telling];
    }

    const own = await readsThatTell("ada");
    for (const read of [
      "job_status",
      "operation_status",
      "memory_search",
      "decision_list",
      "hold_list",
      "hold_status",
      "evidence_export",
    ])
      assert.ok(own.includes(read), read);
    assert.deepEqual(await readsThatTell("bob"), []);
    const incomeOf = async (name) => outputOf(await invoke(name, "earnings_report", {})).totals[0].income;
    assert.deepEqual([await incomeOf("ada"), await incomeOf("bob")], [String(REWARD), "0"]);
  });

  it("keeps each cell's content, A2A tasks, metrics, log lines and variables to it", async () => {
    const hash = await keepContent(cellOf("ada"), Buffer.from(SECRET));
    assert.equal((await ask(`/cells/ada/content/${hash}`)).text, SECRET);
    assert.equal((await ask(`/cells/bob/content/${hash}`)).status, 404);

    async function a2a(name, method, params) {
      const headers = { ...bearer(keys[name]), "a2a-version": "1.0" };
      return (await ask(`/cells/${name}/a2a`, { headers, body: { jsonrpc: "2.0", id: 1, method, params } })).json();
    }
    const parts = [{ data: { foga: { mode: "quote", skill: SKILL } } }];
    const { id } = (await a2a("ada", "SendMessage", { message: { messageId: randomUUID(), role: "ROLE_USER", parts } }))
      .result.task;
    assert.equal((await a2a("ada", "GetTask", { id })).result.id, id);
    assert.equal((await a2a("bob", "GetTask", { id })).error.code, -32001);

    const isServed = ({ route, status }) => route === "/content/:hash" && status === 200;
    assert.deepEqual(
      lines.filter(isServed).map(({ cell }) => cell),
      ["ada"],
    );
    const metricsOf = async (name) => (await ask(`/cells/${name}/metrics`, { headers: bearer(keys[name]) })).text;
    assert.match(await metricsOf("ada"), /route="\/content\/:hash",status="200"/);
    assert.match(await metricsOf("bob"), /route="\/content\/:hash",status="404"/);
    assert.doesNotMatch(await metricsOf("bob"), /route="\/content\/:hash",status="200"|process_/);

    assert.deepEqual([{ ...cellOf("ada").env }, { ...cellOf("bob").env }], [{ ANTHROPIC_API_KEY: SECRET }, {}]);
  });

  it("lets no cell name a folder outside its own work folder, by a link either", async () => {
    const work = join(tenants.bob.dir, "work");
    mkdirSync(work);
    symlinkSync(tenants.ada.dir, join(work, "link"));
    const outside = /^This cell is hosted, so it uses no folder outside .*\/bob\/work\.$/;
    for (const folder of [tenants.ada.dir, join(work, "link")]) {
      assertRefusal(await invoke("bob", "command_run", { folder, argv: ["ls"] }), "input", outside);
    }
    const task = { goal: "Mend it", checks: ["true"], publish: ["."], reward: "0.001 ETH" };
    assertRefusal(await invoke("bob", "code_post", { ...task, repository: tenants.ada.dir }), "input", outside);
  });

  it("refuses a file that takes a shared store for its own, or another's for a shared one", async () => {
    const { ada, endpoints } = tenants;
    const opening = (changes) => {
      const configPath = join(ada.dir, "mistaken.config.json");
      cpSync(ada.configPath, configPath);
      editFile(configPath, changes);
      return openCell({ configPath, endpoints, features: FEATURES });
    };
    const [own, shared] = ["own", "shared"].map((name) => join(scratchDir(), `${name}.sqlite`));
    await (await opening({ store: shared })).close();
    await assert.rejects(opening({ store: shared, sharesStore: false }), {
      message: `The store ${shared} was made for cell many, but this run has cell ${ada.address}.`,
    });

    await (await opening({ store: own, sharesStore: false })).close();
    await assert.rejects(opening({ store: own }), {
      message: `The store ${own} was made for cell ${ada.address}, but this run has cell many.`,
    });
  });

  it("keeps a hosted cell's successor in the shared store", async () => {
    const { store, endpoints } = tenants;
    const old = await startCell({ on: tenants.ada, config: { store, sharesStore: true } });
    await old.close();
    const to = join(scratchDir(), "cell.config.json");
    const { agentId } = await migrateCell({ configPath: old.configPath, keys: old.keys, endpoints, to });

    const heir = await openCell({ configPath: to, endpoints, features: FEATURES });
    assert.deepEqual([heir.config.store, (await identityOf(heir.store)).agentId], [store, agentId]);
    await heir.close();
  });

  it("is `foga node serve --cells`, and a command on one cell works beside it", async () => {
    const { ada, bob } = tenants;
    const rpc = await ada.serveRpc();
    const foga = scratchFoga();
    const serve = [
      "node",
      "serve",
      "--cells",
      tenants.folder,
      "--rpc",
      rpc,
      "--listen",
      "127.0.0.1:0",
      "--no-watch",
      "--json",
    ];
    const node = await foga.start(serve).ready("\n");
    try {
      const { url, cells } = JSON.parse(node.output.stdout);
      assert.deepEqual(cells, ["ada", "bob"]);
      const made = await foga.run(["node", "key", "new", "--id", "beside", "--cell", bob.configPath, "--json"]);
      assert.equal(made.code, 0, made.stderr);
      const headers = bearer(JSON.parse(made.stdout).key);
      const statusAt = async (name) => (await fetch(`${url}/cells/${name}/api/cell_status`, { headers })).status;
      assert.deepEqual([await statusAt("bob"), await statusAt("ada")], [200, 401]);
    } finally {
      assert.equal((await node.stop()).code, 0);
    }
  });
});
