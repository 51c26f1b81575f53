import assert from "node:assert/strict";
import { TaskState } from "@a2a-js/sdk";
import { parseEther } from "viem";
import { stub } from "../../agent/models/stub.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { FEATURES } from "../../features/index.ts";
import { executeHeld } from "../../features/skills/execute.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { signRequest } from "../../node/access/signing.ts";
import { accessTables } from "../../node/access/tables.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { tasksOf } from "../../node/entrances/a2a/store.ts";
import { WORKING } from "../../node/entrances/a2a/task.ts";
import { openCell } from "../../node/open.ts";
import { startNode } from "../../node/run.ts";
import { runCell } from "../../tasks/node/run.ts";
import { outputOf, ROOMY, SKILL, startMarket } from "../gates/market.ts";
import { grant, held, rule } from "../governance/support.ts";
import { CALLERS } from "../support/cell.ts";
import { send } from "../support/http.ts";
import { describePostgres, freshDatabase } from "../support/postgres.ts";
import { until } from "../support/waiting.ts";

const RATE = 20;

describePostgres("two replicas of a cell on one database", () => {
  let rig, catalogs, servers, jar;
  let clients = 0;

  async function openReplica() {
    const { configPath, endpoints, keys } = rig;
    const cell = await openCell({ configPath, endpoints, keys: { operator: keys.operator }, features: FEATURES });
    return createCatalog(cell, FEATURES);
  }

  before(async () => {
    const runtime = { http: { rateLimitPerMinute: RATE } };
    rig = await startMarket({ config: { store: await freshDatabase(), policy: { budget: ROOMY }, runtime } });
    jar = (await rig.post({ isKnown: false, task: { skill: "other", packageHash: rig.packageHash, input: {} } }))
      .tokenId;
    catalogs = [await openReplica(), await openReplica()];
    servers = await Promise.all(catalogs.map((catalog) => serveEntrances(catalog, { listen: "0" })));
  });
  after(async () => {
    await Promise.all(servers.map((server) => server.close()));
    await Promise.all([...catalogs.map(({ cell }) => cell.close()), rig.close()]);
  });

  const newClient = () => ({ "x-forwarded-for": `192.0.2.${++clients}` });
  const callerNamed = (name) => ({ ...CALLERS.agent, id: `key:${name}` });
  const pay = (replica, amountWei, caller, jobId) =>
    catalogs[replica % 2].invoke("tender_fund", { tokenId: jar, amountWei: String(amountWei), jobId }, caller);
  const atOnce = (count, act) => Promise.all(Array.from({ length: count }, (_, serial) => act(serial)));
  const outcomes = (answers) => answers.map(({ ok, gate }) => (ok ? "ok" : gate)).sort();
  const isPaid = async ({ id }) => (await rig.token.read("completionsOf", [id])) === 1n;

  async function whileRunning(nodes, work) {
    const running = await Promise.all(nodes);
    return work().finally(() => Promise.all(running.map((node) => node.stop())));
  }

  /** A tender that the cell must run its skill for. */
  async function postWork(text) {
    const input = { document: `data:text/plain;base64,${btoa(`Total assets: ${text}\n`)}` };
    const { packageHash, answer } = await executeHeld(rig.cell, SKILL, input);
    return rig.post({ isKnown: false, answer, task: { skill: SKILL, packageHash, input } });
  }

  it("send once what both are asked at once, and give each of the rest a nonce of its own", async () => {
    const sent = await rig.sentByOperator();
    const answers = await atOnce(8, (serial) => pay(serial, 100 + (serial >> 1), callerNamed("twice")));
    assert.equal(new Set(answers.map((answer) => outputOf(answer).txHash)).size, 4);
    assert.equal(await rig.sentByOperator(), sent + 4);
  });

  it("keep one budget", async () => {
    const { spentWei } = outputOf(await rig.invoke("cell_status")).budget.value;
    const budgets = catalogs.map(({ cell }) => cell.config.policy.budget);
    const before = await rig.balance();
    for (const budget of budgets) budget.dailyValueWei = BigInt(spentWei) + 3500n;
    const answers = await atOnce(8, (serial) => pay(serial, 1000, callerNamed("spender"), `spend-${serial}`));
    for (const budget of budgets) budget.dailyValueWei = parseEther("0.5");

    assert.deepEqual(outcomes(answers), [...Array(5).fill("budget"), "ok", "ok", "ok"]);
    assert.equal(before - (await rig.balance()), 3000n);
  });

  it("count a lease's calls together", async () => {
    await grant(rig, { holder: "key:tenant", capabilities: ["tender_fund"], calls: 2 });
    const answers = await atOnce(6, (serial) => pay(serial, 200 + serial, callerNamed("tenant")));
    assert.deepEqual(outcomes(answers), [...Array(4).fill("lease"), "ok", "ok"]);
  });

  it("make one hold of a request that both get, and use its approval once", async () => {
    await grant(rig, { holder: "key:watched", capabilities: ["tender_fund"], witness: "human" });
    const [hold, twin] = (await atOnce(2, (serial) => pay(serial, 300, callerNamed("watched")))).map((each) =>
      held(each),
    );
    assert.equal(twin.holdId, hold.holdId);

    const before = await rig.balance();
    await Promise.all([rule(rig, "approve", hold), ...catalogs.map((catalog) => catalog.resume())]);
    await Promise.all(catalogs.map((catalog) => catalog.resume().then(catalog.idle)));
    assert.equal(before - (await rig.balance()), 300n);
  });

  it("take a signed request once between them", async () => {
    const cell = { chainId: rig.cell.chain.id, account: rig.address };
    const request = { method: "GET", path: "/api/cell_manifest" };
    const as = await signRequest({ signer: rig.keys.guardian, cell, request });
    const answers = await Promise.all(servers.map(({ url }) => send(url, request.path, { as, headers: newClient() })));
    assert.deepEqual(answers.map(({ status, body }) => [status, body.reason]).sort(), [
      [200, undefined],
      [401, "This signed request was already used. Sign it again."],
    ]);
  });

  it("honour a key from the moment that it is made, until the moment that it is revoked", async () => {
    const as = `Bearer ${await apiKeys(rig.cell.store).create({ id: "brief" })}`;
    const ask = ({ url }) => send(url, "/api/cell_manifest", { as, headers: newClient() });
    const statuses = async () => (await Promise.all(servers.map(ask))).map(({ status }) => status);
    assert.deepEqual(await statuses(), [200, 200]);
    await apiKeys(rig.cell.store).revoke("brief");
    assert.deepEqual(await statuses(), [401, 401]);
  });

  it("refuse a client at one for what it drew at the other, and tell the store of no refusal", async () => {
    const headers = newClient();
    const statusAt = async (replica) => (await send(servers[replica].url, "/nothing", { headers })).status;
    const bucket = accessTables(rig.cell.store)
      .selectFrom("rate_buckets")
      .select("full_at")
      .where("client", "=", headers["x-forwarded-for"]);
    const fullAt = async () => (await bucket.executeTakeFirst())?.full_at ?? 0;
    const drawnBy = (start, tokens) => until(async () => (await fullAt()) >= start + (tokens * 60_000) / RATE);

    const start = Date.now();
    await atOnce(RATE, () => statusAt(0));
    await drawnBy(start, RATE);
    // The other has not met this client, so it learns of the debt from the first request that it lets through.
    let served = 0;
    while ((await statusAt(1)) !== 429) await drawnBy(start, RATE + ++served);
    assert.ok(served < RATE / 2, `${served} more were served`);

    const owed = await fullAt();
    assert.deepEqual(new Set(await atOnce(50, () => statusAt(1))), new Set([429]));
    assert.equal(await fullAt(), owed);
  });

  it("let an owner answer at one the challenge of the other, and use the session at both", async () => {
    const site = { host: "localhost:8787", origin: "http://localhost:8787", ...newClient() };
    const ask = (replica, name, body) => send(servers[replica].url, `/console/${name}`, { body, headers: site });
    const { challenge, message } = (await ask(0, "challenge", { signer: rig.keys.owner.address })).body;
    const answer = { challenge, signature: await rig.keys.owner.signMessage({ message }) };

    const { token: session } = (await ask(1, "answer", answer)).body;
    assert.equal((await ask(0, "invoke", { session, calls: [{ name: "cell_status", input: {} }] })).status, 200);
    assert.equal((await ask(0, "answer", answer)).body.reason, "This signed request was already used. Sign it again.");
  });

  it("read what a block means for the index once between them", async () => {
    let readings = 0;
    const counted = { name: "counted", contracts: (world) => [world.tenders.token.address] };
    const changesOf = async (logs) => {
      readings += logs.length > 0 ? 1 : 0;
      return [];
    };
    const features = [{ projections: [{ ...counted, changesOf, async apply() {}, async forget() {} }] }, ...FEATURES];
    const { configPath, endpoints } = rig;
    const cells = await atOnce(2, () => openCell({ configPath, endpoints, features }));
    await cells[0].follower.catchUp();

    outputOf(await pay(0, 400, callerNamed("payer")));
    readings = 0;
    const heads = await Promise.all(cells.map(({ follower }) => follower.catchUp()));
    await Promise.all(cells.map((cell) => cell.close()));
    assert.deepEqual([readings, heads[0]], [1, heads[1]]);
  });

  it("finish, through the queue, the job of one that died with its transaction in the pool", async () => {
    const dying = await openReplica();
    const sent = await rig.sentByOperator();
    const input = { tokenId: jar, amountWei: "500", jobId: "orphan" };
    const jobId = await rig.withoutMining(async () => {
      const { jobId } = await dying.invoke("tender_fund", input, callerNamed("payer"), { patienceMs: 0 });
      await until(async () => (await rig.sentByOperator()) > sent);
      await dying.cell.close();
      return jobId;
    });

    const handed = [];
    const spying = catalogs.map((catalog) => ({
      ...catalog,
      takeUp: (job) => handed.push(job.id) && catalog.takeUp(job),
    }));
    await whileRunning(
      spying.map((catalog) => startNode({ catalog, features: [] })),
      () => until(async () => (await rig.cell.store.jobs.find(jobId)).status === "done"),
    );
    assert.deepEqual([handed[0], await rig.sentByOperator()], [jobId, sent + 1]);
  });

  it("finish an A2A task that a third took on and left", async () => {
    const tender = await postWork("for A2A");
    const tasks = tasksOf(rig.cell.store);
    const caller = callerNamed("buyer");
    await tasks.add({ id: "left", contextId: "c", caller, history: [], tokenId: tender.tokenId, progress: WORKING });
    await until(async () => (await tasks.find("left")).progress.state !== WORKING.state);

    assert.equal((await tasks.find("left")).progress.state, TaskState.TASK_STATE_COMPLETED);
    const asked = await rig.cell.store.decisions.list({ caller: caller.id, limit: 10 });
    assert.deepEqual(asked.map(({ capability }) => capability).sort(), [
      "skill_run",
      "tender_precheck",
      "tender_submit",
    ]);
  });

  it("pay a model at one of them only, and at the other once that has stopped", async () => {
    const asked = [];
    const modelOf = (replica) => ({ ...stub, respond: (prompt) => asked.push(replica) && stub.respond(prompt) });
    const nodes = catalogs.map((catalog, replica) => runCell(catalog, { model: modelOf(replica), http: false }));
    const isWorkedOnce = async ({ tokenId }) => {
      const checks = await rig.cell.store.decisions.list({
        caller: "runner",
        capability: "tender_precheck",
        limit: 10,
      });
      return checks.filter(({ jobId }) => jobId.startsWith(`tender:${tokenId}:`)).length === 1;
    };

    await whileRunning(nodes, async () => {
      const first = await postWork("for the first");
      await until(() => isPaid(first));
      const worker = asked.at(-1);
      await (await nodes[worker]).stop();
      assert.equal(await isWorkedOnce(first), true);

      const second = await postWork("for the second");
      await until(() => isPaid(second));
      assert.equal(asked.at(-1), 1 - worker);
    });
  });
});
