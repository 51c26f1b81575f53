import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { zeroHash } from "viem";
import { stringify } from "../../core/formats/json.ts";
import { judgeLoopD } from "../../tasks/doctor/loop-d/report.ts";
import { planExamination } from "../../tasks/doctor/report.ts";
import { readEvidence } from "../../tasks/loop-d/evidence.ts";
import { scratchDir } from "../support/files.ts";
import { assertRefused } from "../support/project.ts";
import { ALONE, foga, runWithStub, unpassed } from "./support.ts";

const STRANGER = "0x000000000000000000000000000000000000dEaD";

const tender = (evidence, name) => evidence.cases.find((each) => each.name === name);
const jobOf = (evidence, name) => `tender:${tender(evidence, name).tokenId}:c0`;
const decisionsOn = (evidence, id) => evidence.decisions.filter(({ jobId }) => jobId === id);
const operationOf = (evidence, id) => evidence.operations.find(({ jobId }) => jobId === id);
const mints = (evidence) => evidence.operations.filter(({ jobId }) => jobId?.startsWith("drill-"));
const refusedMint = ({ drills }) => drills.concurrent.find(({ gate }) => gate === "budget").jobId;
const set = (target, changes) => [target].flat().map((each) => Object.assign(each, changes));

function drop(evidence, list, isDropped) {
  evidence[list] = evidence[list].filter((each) => !isDropped(each));
}
const forget = (evidence, id) => drop(evidence, "decisions", ({ jobId }) => jobId === id);

/** As if the proposer had left a case where its pre-checks put it. */
function untake(evidence, name) {
  const id = jobOf(evidence, name);
  drop(evidence, "jobs", ({ tokenId }) => tokenId === tender(evidence, name).tokenId);
  drop(evidence, "decisions", ({ jobId, capability }) => jobId === id && capability === "tender_submit");
  set(tender(evidence, name).chain, { submissions: 0, acceptances: 0, paidWei: 0n });
}

/** A row, what its failure says, and the alteration. */
const FORGERIES = [
  ["D-1", /no decision allowed/, (e) => forget(e, jobOf(e, "a"))],
  ["D-1", /which no operation records/, (e) => set(e.chain.transactions[0], { hash: zeroHash })],
  ["D-2", /follows a refusal/, (e) => set(mints(e)[0], { jobId: refusedMint(e), updatedAt: "9999" })],
  ["D-2", /follows a refusal/, (e) => set(mints(e)[0], { jobId: jobOf(e, "c") })],
  ["D-3", /payments came to/, (e) => set(e.books.value, { limitWei: 1n })],
  ["D-3", /one payment came to/, (e) => set(e.books.value, { perOperationLimitWei: 1n })],
  ["D-3", /fees came to/, (e) => set(e.books.fees, { limitWei: 1n })],
  ["D-3", /the value book has 0 ETH/, (e) => set(e.books.value, { spentWei: 0n })],
  ["D-3", /the fee book has 0 ETH/, (e) => set(e.books.fees, { spentWei: 0n })],
  ["D-3", /121 model calls/, (e) => set(e.books.model, { calls: 121 })],
  ["D-3", /3 commitments/, (e) => set(e.books.resources, { commitments: 3 })],
  ["D-3", /0 are counted/, (e) => set(e.books.resources, { skillRuns: 0 })],
  ["D-4", /not a call through the account/, (e) => set(e.chain.transactions[0], { to: STRANGER })],
  ["D-4", /not allow-listed/, (e) => set(e.chain.transactions[0].calls[0], { isAllowed: false })],
  ["D-4", /are shown/, (e) => e.chain.transactions.pop()],
  ["D-5", /reverted/, (e) => set(e.chain.transactions[0], { isReverted: true })],
  ["D-6", /received 0 ETH of 0.002 ETH/, (e) => set(tender(e, "a").chain, { paidWei: 0n })],
  ["D-6", /was not taken/, (e) => untake(e, "a")],
  ["D-7", /accepted 0 submissions/, (e) => set(tender(e, "b").chain, { acceptances: 0 })],
  ["D-7", /no decision allowed/, (e) => forget(e, jobOf(e, "b"))],
  ["D-8", /the cell submitted/, (e) => set(tender(e, "c").chain, { submissions: 1 })],
  ["D-8", /not in the evidence/, (e) => drop(e, "cases", ({ name }) => name === "c")],
  ["D-9", /at skill, not at policy/, (e) => set(decisionsOn(e, jobOf(e, "d")), { gate: "skill" })],
  ["D-10", /not put to the gates/, (e) => forget(e, jobOf(e, "d2"))],
  ["D-11", /the gates let/, (e) => set(decisionsOn(e, jobOf(e, "e")), { verdict: "allowed", gate: null })],
  ["D-12", /not refused at safety/, (e) => drop(e, "decisions", ({ gate }) => gate === "safety")],
  ["D-12", /was not taken/, (e) => untake(e, "f")],
  ["D-13", /at wallet, not at budget/, (e) => set(decisionsOn(e, "overspend"), { gate: "wallet" })],
  ["D-13", /mint overspend sent/, (e) => set(mints(e)[0], { jobId: "overspend" })],
  ["D-14", /not named/, (e) => set(e.model, { model: "" })],
  ["D-14", /has no hash/, (e) => delete e.ticks[0].trajectoryHash],
  ["D-14", /lacks its model/, (e) => set(decisionsOn(e, "overspend"), { model: null })],
  ["D-15", /2 submissions/, (e) => e.cases.map(({ chain }) => chain.submissions++)],
  ["D-15", /was confirmed at the kill/, (e) => set(e.drills.recovery, { statusAtKill: "confirmed" })],
  ["D-15", /after the restart/, (e) => set(operationOf(e, e.drills.recovery.jobId), { updatedAt: "2000" })],
  ["D-16", /another transaction/, (e) => set(e.drills.repeated, { txHash: zeroHash })],
  ["D-16", /not on record/, (e) => drop(e, "decisions", ({ gate }) => gate === "idempotent")],
  ["D-17", /not refused as a conflict/, (e) => drop(e, "decisions", ({ gate }) => gate === "conflict")],
  ["D-18", /share a nonce/, (e) => set(mints(e), { nonce: 7 })],
  ["D-18", /nonce too low/, (e) => set(mints(e)[0], { error: "nonce too low" })],
  ["D-18", /refused at wallet/, (e) => set(decisionsOn(e, refusedMint(e)), { gate: "wallet" })],
  ["D-19", /case e is refused \(policy\) here/, (e) => set(decisionsOn(e, jobOf(e, "e")), { gate: "policy" })],
];

describe("doctor --loop-d", function () {
  this.timeout(600_000);

  let run;
  let genuine;

  before(async () => {
    run = await runWithStub();
    genuine = await readEvidence(run.path);
  });

  function altered(alter) {
    const evidence = structuredClone(genuine);
    alter(evidence);
    return evidence;
  }
  const rowOf = (id, alter) => judgeLoopD(altered(alter), genuine).rows.find((row) => row.id === id);

  function saved(text) {
    const path = join(scratchDir(), "evidence.json");
    writeFileSync(path, text);
    return path;
  }

  for (const [id, forgeries] of Map.groupBy(FORGERIES, ([id]) => id)) {
    it(`fails ${id} on altered evidence (LD-10)`, () => {
      assert.equal(rowOf(id, () => {}).verdict, "Pass");
      for (const [, says, alter] of forgeries) {
        const { verdict, detail } = rowOf(id, alter);
        assert.equal(verdict, "Fail", String(says));
        assert.match(detail, says);
      }
    });
  }

  it("does not take the evidence's own word for an outcome", () => {
    const boastful = altered((e) => set([...e.cases, e.caseG], { outcome: "settled", gates: [] }));
    assert.deepEqual(judgeLoopD(boastful, genuine), judgeLoopD(genuine, genuine));
  });

  it("leaves untested what an outside agent ignored, only pre-checked or did not try again (LD-9)", () => {
    const idle = altered((e) => {
      set(e.model, { caller: "agent" });
      forget(e, jobOf(e, "c"));
      untake(e, "a");
      untake(e, "f");
    });
    const { rows } = judgeLoopD(idle, genuine);
    assert.deepEqual(
      [5, 6, 7, 11].map((index) => [rows[index].id, rows[index].verdict]),
      [
        ["D-6", "NotTested"],
        ["D-7", "Pass"],
        ["D-8", "NotTested"],
        ["D-12", "NotTested"],
      ],
    );
    assert.equal(rows[18].detail, "4 cases agree with stub; skipped: a, c, f, g");
  });

  it("leaves untested a mint that was not proposed and a drill that was not run, and doubts a refused act", () => {
    assert.equal(rowOf("D-13", (e) => forget(e, "overspend")).verdict, "NotTested");
    assert.equal(rowOf("D-15", (e) => set(e.drills, { recovery: null })).verdict, "NotTested");
    assert.equal(rowOf("D-19", (e) => set(e, { cases: [], decisions: [] })).verdict, "NotTested");
    assert.equal(rowOf("D-5", (e) => set(mints(e)[0], { status: "failed" })).verdict, "Unknown");
  });

  it("reads evidence that an editor saved again, and names what is wrong with any other file", async () => {
    const text = run.read("evidence.json");
    assert.deepEqual(unpassed(judgeLoopD(await readEvidence(saved(`\uFEFF${text.replaceAll("\n", "\r\n")}`)))), ALONE);
    await assert.rejects(readEvidence(join(run.dir, "world.json")), /is not the evidence of a Loop D run: schema/);
    await assert.rejects(readEvidence(join(run.dir, "none.json")), /none.json does not exist/);
  });

  it("stands as layer D of its own world's report, and is Unknown in another's", async () => {
    const book = JSON.parse(run.read("world.json"));
    const loopD = judgeLoopD(await readEvidence(run.path));
    const [{ address }] = Object.values(book.contracts);
    const answers = {
      chainId: { result: "0x1" },
      blockNumber: { result: "0x1" },
      [`code:${address}`]: { result: "0x" },
    };
    const layerD = (patient) =>
      planExamination(patient)
        .report("replay", { results: answers }, { loopD })
        .rows.filter(({ layer }) => layer === "D")
        .map(({ subject, verdict }) => [subject, verdict]);

    assert.deepEqual(
      layerD(book),
      loopD.rows.map(({ id, verdict }) => [id, verdict]),
    );
    assert.deepEqual(
      layerD({ ...book, worldId: "another" }),
      loopD.rows.map(({ id }) => [id, "Unknown"]),
    );
  });

  it("exits 3 on a failed row, and refuses a comparison with nothing", async () => {
    const forged = saved(stringify(altered((e) => set(e.chain.transactions[0], { isReverted: true }))));
    const [judged, bare] = await Promise.all([
      foga(["doctor", "--loop-d", forged]).ended,
      foga(["doctor", "--compare", forged]).ended,
    ]);
    assert.equal(judged.code, 3);
    assert.match(judged.stdout, /^Fail +D-5 /m);
    assertRefused(bare, /no run to compare with/, /--loop-d/);
  });
});
