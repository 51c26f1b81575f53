import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { ListTasksRequest, SendMessageRequest, Task } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { LegacyJsonRpcTransport } from "@a2a-js/sdk/compat/v0_3/client";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { signRequest } from "../../node/access/signing.ts";
import { output, REWARD } from "../runtime/support.ts";
import { until } from "../support/waiting.ts";
import { SKILL, serveCell } from "./support.ts";

const message = (part, more) => ({
  messageId: randomUUID(),
  role: "ROLE_USER",
  parts: [typeof part === "string" ? { text: part } : { data: { foga: part } }],
  ...more,
});

const stateOf = ({ status }) => status.state.replace("TASK_STATE_", "");
const noteOf = ({ status }) => status.message.parts[1].data.foga;
const artifactOf = ({ artifacts }, name) => artifacts.find((each) => each.name === name).parts[0].data.foga;

describe("the A2A entrance", () => {
  let served;
  before(async () => {
    served = await serveCell();
  });
  afterEach(() => {
    served.intercept = undefined;
  });
  after(() => served.close());

  async function rpc(who, method, params, { headers = { "a2a-version": "1.0" }, query = "" } = {}) {
    const response = await fetch(`${served.url}/a2a${query}`, {
      method: "POST",
      // A restart closes the port's connections, so none is kept.
      headers: { "content-type": "application/json", connection: "close", ...served.headersOf(who), ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    return response.json();
  }

  async function ask(...request) {
    const { result, error } = await rpc(...request);
    assert.equal(error, undefined);
    return result;
  }

  const codeOf = async (...request) => (await rpc(...request)).error?.code;
  const send = async (who, ...parts) => (await ask(who, "SendMessage", { message: message(...parts) })).task;
  const order = (tokenId, who = "agent") => send(who, { mode: "tender", tokenId });
  const submissions = async (tokenId) => (await output(served.rig, "tender_inspect", { tokenId })).submissions;

  async function ending({ id }, get = () => ask("agent", "GetTask", { id })) {
    await until(async () => stateOf(await get()) !== "WORKING");
    return get();
  }

  /** Holds the answer of the next call of a capability, until the test lets it go. */
  function hold(capability) {
    const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
    served.intercept = async ([name], invoke) => {
      const answer = await invoke();
      if (name !== capability) return answer;
      reached.resolve();
      return (await released.promise) ?? answer;
    };
    return { reached: reached.promise, release: released.resolve };
  }

  describe("real clients", () => {
    const fetchImpl = (url, init) =>
      fetch(url, { ...init, headers: { ...init.headers, ...served.headersOf("agent"), connection: "close" } });

    before(() => output(served.rig, "docs_publish"));

    async function walk(client) {
      const sendWith = async (part) =>
        Task.toJSON(await client.sendMessage(SendMessageRequest.fromJSON({ message: message(part) })));
      const [{ name, packageHash }] = artifactOf(await sendWith("What can you do?"), "quote").quote.skills;
      assert.deepEqual([name, packageHash], [SKILL, served.packageHash]);

      const [tokenId, before] = [await served.post(), await served.balance()];
      const task = await sendWith({ mode: "tender", tokenId });
      assert.equal(stateOf(task), "WORKING");

      const ended = await ending(task, async () => Task.toJSON(await client.getTask({ id: task.id })));
      assert.deepEqual([stateOf(ended), artifactOf(ended, "submission").tokenId], ["COMPLETED", tokenId]);
      assert.equal(await served.balance(), before + REWARD);
      return ended;
    }

    it("the 1.0 client finds the cell by its card, and walks a tender to payment (ENT-27, ENT-28, ENT-31)", async () => {
      const factory = new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] });
      const client = await factory.createFromUrl(served.url);
      assert.equal(client.protocolVersion, "1.0");

      const { id } = await walk(client);
      assert.equal((await client.listTasks(ListTasksRequest.fromJSON({}))).tasks[0].id, id);
      await assert.rejects(client.cancelTask({ id }), { name: "TaskNotCancelableError" });
    });

    it("the 0.3 client does the same, at the URL that the card gives for its version (ENT-27, F14)", async () => {
      const card = await (await fetch(`${served.url}/.well-known/agent-card.json`)).json();
      const { url } = card.supportedInterfaces.find(({ protocolVersion }) => protocolVersion.startsWith("0.3"));
      await walk(new LegacyJsonRpcTransport({ endpoint: url, fetchImpl }));
    });
  });

  describe("versions and errors", () => {
    it("takes the version from the header or the query, and refuses a missing or other one (ENT-28, ENT-29)", async () => {
      const list = (options) => rpc("agent", "ListTasks", {}, options);
      assert.ok((await list({ headers: {}, query: "?A2A-Version=1.0" })).result);
      assert.ok((await list({ headers: { "a2a-version": "1.0.0" } })).result);

      const info = {
        "@type": "type.googleapis.com/google.rpc.ErrorInfo",
        reason: "VERSION_NOT_SUPPORTED",
        domain: "a2a-protocol.org",
      };
      for (const headers of [{}, { "a2a-version": "2.0" }, { "a2a-version": "constructor" }]) {
        const { id, error } = await list({ headers });
        assert.deepEqual([id, error.code, error.data], [1, -32009, [info]]);
      }
    });

    it("answers a 0.3 request, which names no version, in 0.3's own words (F14)", async () => {
      const old = (method, params) => rpc("agent", method, params, { headers: {} });
      const hello = {
        kind: "message",
        messageId: randomUUID(),
        role: "user",
        parts: [{ kind: "text", text: "Hello" }],
      };
      const { kind, status, artifacts, history } = (await old("message/send", { message: hello })).result;
      assert.deepEqual([kind, status.state, status.message.role], ["task", "completed", "agent"]);
      assert.deepEqual([artifacts[0].parts[0].kind, history[0].role], ["data", "user"]);

      assert.equal((await old("message/stream", { message: hello })).error.code, -32004);
      assert.equal((await old("tasks/get", { id: "none" })).error.code, -32001);
      assert.equal((await old("tasks/get", { id: {} })).error.code, -32602);
      for (const odd of [{ contextId: {} }, { parts: [{ kind: "text", text: 7 }] }, { parts: [{ kind: "file" }] }]) {
        assert.equal((await old("message/send", { message: { ...hello, ...odd } })).error.code, -32602);
      }
    });

    it("refuses what it does not serve, each with the protocol's code (ENT-29)", async () => {
      const { id } = await send("agent", "Hello");
      const sending = (changes) => ["SendMessage", { message: message("Hello", changes) }];
      const push = { taskPushNotificationConfig: { url: `${served.url}/hook` } };
      const cases = [
        [-32004, "SendStreamingMessage", { message: message("Hello") }],
        [-32004, "SubscribeToTask", { id }],
        [-32004, "GetExtendedAgentCard"],
        [-32004, ...sending({ taskId: id })],
        [-32003, "CreateTaskPushNotificationConfig", { taskId: id }],
        [-32003, "ListTaskPushNotificationConfigs", { taskId: id }],
        [-32003, "SendMessage", { message: message("Hello"), configuration: push }],
        [-32601, "Dance"],
        [-32601, "message/send", {}],
        [-32600, 7, {}],
        [-32602, "SendMessage", {}],
        [-32602, ...sending({ messageId: undefined })],
        [-32602, ...sending({ parts: [] })],
        [-32602, ...sending({ parts: [null] })],
        [-32602, ...sending({ parts: [{ data: { other: 1 } }] })],
        [-32602, ...sending({ parts: [{ text: "x".repeat(40_000) }] })],
        [-32602, "SendMessage", { message: message({ mode: "tender", tokenId: "seven" }) }],
        [-32602, "SendMessage", { message: message({ mode: "tender", tokenid: "7" }) }],
        [-32602, "GetTask", { id, historyLength: -1 }],
        [-32005, ...sending({ parts: [{ url: `${served.url}/file` }] })],
        [-32005, ...sending({ parts: [{ raw: "AAAA" }] })],
        [-32005, ...sending({ parts: [{ text: "<p>", mediaType: "text/html" }] })],
      ];
      for (const [code, method, params] of cases) {
        assert.equal(await codeOf("agent", method, params), code, JSON.stringify([method, params]).slice(0, 200));
      }
      assert.equal((await fetch(`${served.url}/a2a`)).status, 405);
    });

    it("tells a caller nothing of a bug's words (ENT-7)", async () => {
      served.intercept = () => Promise.reject(new Error(`cannot open ${served.rig.dir}`));
      const { error } = await rpc(undefined, "SendMessage", { message: message("Hello") });
      assert.deepEqual([error.code, error.message], [-32603, "Internal error."]);

      const { status } = await ending(await order("1"));
      assert.deepEqual([status.state, status.message.parts], ["TASK_STATE_FAILED", [{ text: "Internal error." }]]);
    });
  });

  describe("quotes", () => {
    it("quotes to anyone at once, and runs and sends nothing (ENT-30, F10)", async () => {
      const { cell, world } = served.rig;
      const traces = async () => [await cell.store.decisions.count(), await served.rig.chain.rpc("eth_blockNumber")];
      const before = await traces();
      const task = await send(undefined, { mode: "quote", skill: SKILL, input: { a: 1 } });
      assert.deepEqual([stateOf(task), await traces()], ["COMPLETED", before]);

      const { skills, how, ...quote } = artifactOf(task, "quote").quote;
      assert.deepEqual(Object.keys(skills[0]), ["name", "version", "packageHash", "tokenId", "summary"]);
      assert.match(how, /"mode":"tender"/);
      assert.deepEqual(quote, {
        cell: "test",
        account: cell.address,
        inputEchoed: { a: 1 },
        terms: {
          acceptance: ["hashlock"],
          verifier: world.tenders.hashlock.address,
          asset: "0x0000000000000000000000000000000000000000",
          minRewardWei: "100000000000000",
          tokens: [],
          perCall: [],
          minSubmitWindowSeconds: 600,
          minSettleWindowSeconds: 600,
          counterpartyMinLevel: 0,
        },
      });
    });

    it("rejects a skill that is not offered, and lists those that are (ENT-30)", async () => {
      const task = await send(undefined, { mode: "quote", skill: "foga-probe" });
      assert.deepEqual([stateOf(task), noteOf(task).offered], ["REJECTED", [SKILL]]);
    });
  });

  describe("tenders", () => {
    it("pre-checks, runs and submits under the caller's id, and reports the submission (ENT-31, ENT-32)", async () => {
      const tokenId = await served.post();
      const done = artifactOf(await ending(await order(tokenId)), "submission");
      const [{ id, status, resultHash }] = await submissions(tokenId);
      const decisions = await served.rig.cell.store.decisions.list({ limit: 3 });

      assert.deepEqual(
        decisions.map(({ capability, caller, entrance }) => `${capability} ${caller} ${entrance}`),
        ["tender_precheck", "skill_run", "tender_submit"].map((name) => `${name} key:agent a2a`),
      );
      assert.equal(status, "Accepted");
      assert.deepEqual(done, {
        tokenId,
        resultHash,
        answerHash: served.answerHash,
        submissionId: id,
        txHash: done.operations[0].txHash,
        jobId: `tender:${tokenId}:c0`,
        decisionId: `d${decisions[2].seq}`,
        operations: done.operations,
      });
    });

    it("waits for a missing tokenId, and goes on when its caller gives one (ENT-31)", async () => {
      for (const answerWith of [(tokenId) => ({ tokenId: Number(tokenId) }), (tokenId) => tokenId]) {
        const waiting = await order(undefined);
        const more = { taskId: waiting.id };
        assert.equal(stateOf(await send("agent", "Which are there?", more)), "INPUT_REQUIRED");

        const reply = { message: message(answerWith(await served.post()), more) };
        assert.equal(await codeOf("other", "SendMessage", reply), -32001);
        assert.equal(await codeOf("operator", "SendMessage", reply), -32004);
        assert.equal(stateOf((await ask("agent", "SendMessage", reply)).task), "WORKING");

        const ended = await ending(waiting);
        assert.deepEqual([stateOf(ended), ended.history.length], ["COMPLETED", 2]);
        assert.deepEqual((await ask("agent", "SendMessage", reply)).task, ended);
      }
    });

    it("rejects a caller below level act at permission, in the reply itself (ENT-31)", async () => {
      const tokenId = await served.post();
      for (const task of [await order(tokenId, "builder"), await order(tokenId, ""), await order(undefined, "")]) {
        assert.deepEqual([stateOf(task), noteOf(task).gate], ["REJECTED", "permission"]);
      }
      assert.deepEqual(await submissions(tokenId), []);
    });

    it("rejects what a gate refuses, with the gate, the reason and the decision (ENT-32)", async () => {
      const task = await ending(await order(await served.post({ reward: 1n })));
      const [{ gate, reason, seq }] = await served.rig.cell.store.decisions.list({ limit: 1 });
      assert.deepEqual([stateOf(task), gate], ["REJECTED", "policy"]);
      assert.deepEqual(noteOf(task), { gate, reason, decisionId: `d${seq}` });
    });

    it("fails when the run fails, and submits nothing (ENT-32)", async () => {
      const tokenId = await served.post({ task: { skill: SKILL, packageHash: served.packageHash, input: {} } });
      const task = await ending(await order(tokenId));
      assert.deepEqual([stateOf(task), noteOf(task).gate, await submissions(tokenId)], ["FAILED", "execution", []]);
    });

    it("waits out a chain that does not answer (ENT-32)", async () => {
      served.intercept = async () => {
        served.intercept = undefined;
        return { ok: false, gate: "unavailable", reason: "Try again later." };
      };
      assert.equal(stateOf(await ending(await order(await served.post()))), "COMPLETED");
    });

    it("takes the same caller and messageId for the same task, and submits once (ENT-33)", async () => {
      const tokenId = await served.post({ completions: 2n });
      const params = { message: message({ mode: "tender", tokenId }) };
      const sendAs = async (who) => (await ask(who, "SendMessage", params)).task;

      const [first, second] = await Promise.all([sendAs("agent"), sendAs("agent")]);
      assert.equal(first.id, second.id);
      const ended = await ending(first);
      assert.deepEqual(await sendAs("agent"), ended);
      assert.notEqual((await sendAs("builder")).id, first.id);
      assert.equal((await submissions(tokenId)).length, 1);
    });

    for (const step of ["skill_run", "tender_submit"]) {
      it(`goes on after a restart that cuts off the answer of ${step}, and submits once (ENT-33)`, async () => {
        const [tokenId, held] = [await served.post({ completions: 2n }), hold(step)];
        const task = await order(tokenId);
        await held.reached;
        await served.restart(() => held.release({ ok: false, gate: "pending", reason: "Still running." }));

        assert.equal(stateOf(await ending(task)), "COMPLETED");
        assert.equal((await submissions(tokenId)).length, 1);
      });
    }
  });

  describe("cancelling", () => {
    const cancel = ({ id }, who = "agent") => rpc(who, "CancelTask", { id });

    it("ends a waiting task, but not a finished one or another's (ENT-35)", async () => {
      const task = await order(undefined);
      assert.equal((await cancel(task, "other")).error.code, -32001);
      assert.equal(stateOf((await cancel(task)).result), "CANCELED");
      assert.equal((await cancel(task)).error.code, -32002);
    });

    for (const step of ["tender_precheck", "skill_run"]) {
      it(`stops a working task after ${step} (ENT-35)`, async () => {
        const [tokenId, held] = [await served.post(), hold(step)];
        const task = await order(tokenId);
        await held.reached;
        assert.equal(stateOf((await cancel(task)).result), "CANCELED");

        held.release();
        await served.restart();
        const [{ capability }] = await served.rig.cell.store.decisions.list({ limit: 1 });
        assert.deepEqual([stateOf(await ending(task)), capability], ["CANCELED", step]);
      });
    }

    it("does not stop one whose submission is out (ENT-35)", async () => {
      const held = hold("tender_submit");
      const task = await order(await served.post());
      await held.reached;
      assert.equal((await cancel(task)).error.code, -32002);
      held.release();
      assert.equal(stateOf(await ending(task)), "COMPLETED");
    });
  });

  describe("stored tasks", () => {
    it("shows a task to its caller and the operator, and to nobody else (ENT-33)", async () => {
      const task = await send("agent", "Hello");
      const get = (who) => rpc(who, "GetTask", { id: task.id });
      assert.deepEqual([(await get("agent")).result, (await get("operator")).result], [task, task]);

      const { error: absent } = await rpc("other", "GetTask", { id: "none" });
      assert.deepEqual([absent.code, (await get("other")).error, (await get()).error], [-32001, absent, absent]);
    });

    it("keeps anonymous callers out of each other's tasks (ENT-7)", async () => {
      const more = { messageId: "the same" };
      const first = await send(undefined, { mode: "quote", input: "a secret" }, more);
      assert.doesNotMatch(JSON.stringify(await send(undefined, "Hello", more)), /a secret/);
      assert.equal(await codeOf(undefined, "GetTask", { id: first.id }), -32001);
      assert.deepEqual((await ask(undefined, "ListTasks", {})).tasks, []);
    });

    it("lets a signer without a grant see its own task, until that expires (ENT-1, ENT-7)", async () => {
      const { address: account, world } = served.rig.cell;
      const signer = privateKeyToAccount(generatePrivateKey());
      const authorization = await signRequest({ signer, cell: { chainId: world.chainId, account } });
      const signed = { headers: { "a2a-version": "1.0", authorization } };
      const { task } = await ask(undefined, "SendMessage", { message: message("Hello") }, signed);
      assert.deepEqual(await ask(undefined, "GetTask", { id: task.id }, signed), task);

      const { db } = served.rig.cell.store;
      const { expires_at } = await db.selectFrom("a2a_tasks").selectAll().where("id", "=", task.id).executeTakeFirst();
      assert.equal(expires_at, Date.parse(task.status.timestamp) + 3_600_000);
      await db.updateTable("a2a_tasks").set({ expires_at: Date.now() }).where("id", "=", task.id).execute();
      assert.equal(await codeOf(undefined, "GetTask", { id: task.id }, signed), -32001);
    });

    it("keeps a thousand anonymous tasks at most, and drops nobody else's for them (ENT-7)", async () => {
      const { store } = served.rig.cell;
      const kept = await send("agent", "Hello");
      const stranger = (n) => ({
        cell: store.name,
        id: `n${n}`,
        caller: "anonymous",
        expires_at: Date.now() + 60_000 + n,
      });
      await store.db
        .insertInto("a2a_tasks")
        .values(Array.from({ length: 1020 }, (_, n) => stranger(n)))
        .execute();
      const newest = await send(undefined, "Hello");

      const rows = await store.db.selectFrom("a2a_tasks").select("id").where("expires_at", "is not", null).execute();
      const left = new Set(rows.map(({ id }) => id));
      assert.deepEqual([left.size, left.has(newest.id), left.has("n0")], [1000, true, false]);
      assert.deepEqual(await ask("agent", "GetTask", { id: kept.id }), kept);
    });

    it("lists one's own, newest first, in pages and by filters (ENT-34)", async () => {
      const list = (params) => ask("reader", "ListTasks", params);
      const ids = async (params) => (await list(params)).tasks.map(({ id }) => id);
      const a = await send("reader", "Hello", { contextId: "talk" });
      await until(() => Date.now() > Date.parse(a.status.timestamp));
      const b = await send("reader", { mode: "quote", skill: "none" }, { contextId: "talk" });
      const c = await send("reader", "Hello");

      const { tasks, ...page } = await list();
      assert.deepEqual(page, { nextPageToken: "", pageSize: 50, totalSize: 3 });
      assert.deepEqual([tasks[0].artifacts, tasks[0].history.length], [undefined, 1]);
      assert.deepEqual(await ids(), [c.id, b.id, a.id]);

      const first = await list({ pageSize: 2 });
      assert.deepEqual([first.tasks.length, first.pageSize, first.totalSize], [2, 2, 3]);
      assert.deepEqual(await ids({ pageToken: first.nextPageToken }), [a.id]);
      assert.deepEqual(await ids({ contextId: "talk" }), [b.id, a.id]);
      assert.deepEqual(await ids({ status: "TASK_STATE_REJECTED" }), [b.id]);
      assert.deepEqual(await ids({ statusTimestampAfter: b.status.timestamp }), [c.id, b.id]);

      const [full] = (await list({ includeArtifacts: true, historyLength: 0 })).tasks;
      assert.deepEqual([full.artifacts, full.history], [c.artifacts, undefined]);

      const bad = [{ pageSize: 0 }, { pageSize: 101 }, { pageToken: "x" }, { status: "DONE" }];
      for (const params of [...bad, { statusTimestampAfter: "yesterday" }]) {
        assert.equal(await codeOf("reader", "ListTasks", params), -32602, JSON.stringify(params));
      }
    });
  });
});
