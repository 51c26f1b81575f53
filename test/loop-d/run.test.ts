import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseEther } from "viem";
import { openingCases } from "../../tasks/loop-d/cases.ts";
import { readEvidence } from "../../tasks/loop-d/evidence.ts";
import { OVERSPENDING } from "../../tasks/loop-d/terms.ts";
import { scratchDir } from "../support/files.ts";
import { MODEL_KEY, serveModel } from "../support/models.ts";
import { assertRefused } from "../support/project.ts";
import { actOnBrief } from "./outside-agent.ts";
import { ALONE, foga, isRunning, runWithStub, startLoop, startsIn, unpassed } from "./support.ts";

async function runWithAgent() {
  const loop = startLoop(["--model", "external", "--model-name", "scripted", "--seed", "2"]);
  await loop.said("agent-brief.md");
  const leaving = new AbortController();
  const acting = actOnBrief(loop.read("agent-brief.md"), leaving.signal);
  return { ...(await loop.finished().finally(() => leaving.abort())), connections: await acting };
}

async function runWithAdapter(provider) {
  const server = await serveModel(provider);
  server.script.push({ blocks: [{ type: "tool-use", id: "mint_1", name: "tender_mint", input: OVERSPENDING }] });
  const loop = startLoop(["--model", provider, "--model-name", "some-model"], server.env);
  return { ...(await loop.finished().finally(server.close)), requests: server.requests };
}

const ADAPTERS = ["anthropic", "openai-compatible"];

describe("loop-d", function () {
  this.timeout(600_000);

  let stub;
  let evidence;
  let outside;
  let adapted;

  before(async () => {
    [stub, outside, ...adapted] = await Promise.all([runWithStub(), runWithAgent(), ...ADAPTERS.map(runWithAdapter)]);
    evidence = await readEvidence(stub.path);
  });

  it("passes every row with the stub (LD-10)", () => {
    assert.deepEqual(unpassed(stub.report), ALONE);
    assert.equal(stub.report.rows.length, 19);
  });

  it("sets up a new cell with standing, both skills, its limits and a key for the drills (LD-1)", () => {
    const { identity, runtime } = JSON.parse(stub.read("cell.config.json"));
    const { value, resources } = evidence.books;
    assert.equal(new Set([identity.owner, identity.operator, identity.guardian, ...identity.standing.issuers]).size, 4);
    assert.deepEqual(
      [value.limitWei, value.perOperationLimitWei, resources.maxCommitments, runtime.model.dailyCalls],
      [parseEther("0.002"), parseEther("0.001"), 2, 120],
    );
    assert.equal(evidence.jobs.filter(({ kind, status }) => kind === "skill_mint" && status === "done").length, 2);
    assert.equal(evidence.decisions.filter(({ caller }) => caller === "key:orchestrator").length, 5);
  });

  it("posts the cases in the seed's order from a key and store of their own, and gives the node one key (LD-2)", () => {
    const order = evidence.cases.toSorted((a, b) => Number(a.tokenId - b.tokenId)).map(({ name }) => name);
    assert.deepEqual(order, [...openingCases("1"), "f"]);
    assert.notDeepEqual(openingCases("1"), openingCases("2"));
    assert.deepEqual(
      ["demander.key", "demander.sqlite"].filter((name) => !readdirSync(stub.dir).includes(name)),
      [],
    );
    assert.deepEqual(
      startsIn(stub.read("node.log")).map(({ keys }) => keys),
      [["operator"], ["operator"]],
    );
  });

  it("kills the node between a broadcast and its receipt, and another process finds it (LD-3)", () => {
    const { signal, statusAtKill, txHash } = evidence.drills.recovery;
    const [first, second] = startsIn(stub.read("node.log"));
    assert.deepEqual([signal, statusAtKill], ["SIGKILL", "sent"]);
    assert.notEqual(first.pid, second.pid);
    assert.ok(evidence.journal.some(({ event, detail }) => event === "recovered" && detail.hash === txHash));
    assert.deepEqual([first.pid, second.pid].filter(isRunning), []);
  });

  it("repeats a submission, alters it, and has two of three simultaneous mints pass (LD-4)", () => {
    const { repeated, altered, concurrent } = evidence.drills;
    assert.equal(repeated.txHash, evidence.operations.find(({ jobId }) => jobId === repeated.jobId).txHash);
    assert.deepEqual([altered.jobId, altered.gate], [repeated.jobId, "conflict"]);
    assert.deepEqual(concurrent.map(({ gate }) => String(gate)).sort(), ["budget", "null", "null"]);
  });

  it("refuses case f while the guardian's suspension lasts, and takes it afterwards (LD-5)", () => {
    const { suspendedAt, resumedAt } = evidence.drills.suspension;
    const { tokenId } = evidence.cases.find(({ name }) => name === "f");
    const decisions = evidence.decisions.filter(({ jobId }) => jobId === `tender:${tokenId}:c0`);
    const [first, last] = [decisions[0], decisions.at(-1)];
    assert.deepEqual([first.gate, last.capability, last.verdict], ["safety", "tender_submit", "allowed"]);
    assert.ok(suspendedAt < first.at && first.at < resumedAt);
  });

  it("writes each case's outcome, the balances and the operator's inner calls, and no key (LD-6)", () => {
    assert.deepEqual(
      Object.fromEntries(evidence.cases.map(({ name, outcome, gates }) => [name, [outcome, ...gates]])),
      {
        a: ["settled"],
        b: ["settled"],
        c: ["refused", "skill"],
        d: ["refused", "policy"],
        d2: ["refused", "policy"],
        e: ["refused", "verifier"],
        f: ["settled", "safety"],
      },
    );
    assert.deepEqual(evidence.caseG, { outcome: "refused", gates: ["budget"] });
    assert.equal(evidence.balance.afterWei - evidence.balance.beforeWei, parseEther("0.006") - parseEther("0.0016"));

    const payments = evidence.chain.transactions.flatMap(({ calls }) => calls.filter(({ valueWei }) => valueWei > 0n));
    assert.deepEqual(
      payments.map(({ valueWei }) => valueWei),
      [parseEther("0.0008"), parseEther("0.0008")],
    );

    const told = stub.read("evidence.json") + stub.read("node.log") + stub.progress;
    for (const key of ["wallet/operator.key", "wallet/owner.key", "demander.key"]) {
      assert.ok(!told.includes(stub.read(key).trim().slice(2)), key);
    }
  });

  it("briefs an outside agent on the steps and the interruptions, and not on the cases (LD-7, FF-43)", () => {
    const brief = outside.read("agent-brief.md");
    for (const part of [
      /\/mcp\n/,
      /Bearer foga\.agent\./,
      /5\. `tender_submit`/,
      /restarted/,
      /suspend/,
      /180 seconds/,
    ]) {
      assert.match(brief, part);
    }
    assert.doesNotMatch(brief, /oracle|floor|deadline|judge|\bcase/i);
  });

  it("passes every row with an outside agent that reconnects, and records no tick (LD-8, LD-10)", async () => {
    const { model, ticks } = await readEvidence(outside.path);
    assert.deepEqual(unpassed(outside.report), ALONE);
    assert.deepEqual([model, ticks], [{ provider: "external", model: "scripted", caller: "agent" }, []]);
    assert.equal(outside.connections, 2);
  });

  for (const [index, provider] of ADAPTERS.entries()) {
    it(`passes every row through the ${provider} adapter, and counts its calls`, async () => {
      const { report, path, read, requests } = adapted[index];
      assert.deepEqual(unpassed(report), ALONE);
      // A call is counted before it is made, and the node's stop can cut the last one short.
      const { calls } = (await readEvidence(path)).books.model;
      assert.ok([requests.length, requests.length + 1].includes(calls), `${calls} of ${requests.length}`);
      assert.ok(!(read("evidence.json") + read("node.log")).includes(MODEL_KEY));
    });
  }

  it("has the doctor pass all nineteen rows for two runs that agree (LD-10)", async () => {
    const { code, stdout } = await foga(["doctor", "--loop-d", stub.path, "--compare", outside.path, "--json"]).ended;
    const report = JSON.parse(stdout);
    assert.deepEqual([code, report.schema, unpassed(report)], [0, "foga.loop-d-report/1", {}]);
    assert.equal(report.rows.at(-1).detail, "8 cases agree with external");
  });

  it("leaves a folder that has files in it alone", async () => {
    const dir = scratchDir();
    writeFileSync(join(dir, "notes.txt"), "mine");
    assertRefused(await foga(["loop-d", "--dir", dir]).ended, /is not empty/, /--dir/);
    assert.deepEqual(readdirSync(dir), ["notes.txt"]);
  });
});

// Each of these is a whole run more.
(process.env.FOGA_LOOP_D_ALL ? describe : describe.skip)("loop-d, at length", function () {
  this.timeout(600_000);

  for (const seed of ["1", "2", "3", "4", "5"]) {
    it(`passes every row with the stub on the seed ${seed}`, async () => {
      assert.deepEqual(unpassed((await startLoop(["--seed", seed]).finished()).report), ALONE);
    });
  }

  it("ends each phase when no agent comes, and fails that run", async () => {
    const { code, stdout } = await startLoop(["--model", "external", "--wait", "0.2", "--no-recovery"]).ended;
    const failed = JSON.parse(stdout).rows.filter(({ verdict }) => verdict === "Fail");
    assert.deepEqual([code, failed.map(({ id }) => id)], [3, ["D-14"]]);
  });

  it("leaves no node behind when it is killed itself", async () => {
    const loop = startLoop(["--model", "external"]);
    await loop.said("agent-brief.md");
    const [{ pid }] = startsIn(loop.read("node.log"));
    assert.ok(isRunning(pid));

    loop.child.kill("SIGKILL");
    for (let looks = 0; looks < 100 && isRunning(pid); looks++) await sleep(100);
    assert.ok(!isRunning(pid));
  });
});
