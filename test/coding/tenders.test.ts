import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { encode } from "@ipld/dag-cbor";
import { numberToHex, parseEther } from "viem";
import { readRun } from "../../agent/harness/history.ts";
import { openRepository } from "../../agent/harness/repository.ts";
import { freezeTask } from "../../agent/harness/task.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { deliverableOf } from "../../core/standards/tenders/deliverable.ts";
import { readSubmission } from "../../core/standards/tenders/tender.ts";
import { completionWatcher } from "../../features/coding/completion.ts";
import { remoteVerifier } from "../../features/coding/remote.ts";
import { unpackSnapshot } from "../../features/coding/snapshot.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { judgeWatcher } from "../../features/hiring/judge-watcher.ts";
import { tickOnce } from "../../node/run.ts";
import { modelBook } from "../../node/runner/model-book.ts";
import { outputOf, ROOMY } from "../gates/market.ts";
import { grant } from "../governance/support.ts";
import { buggyRepository, FILES, fixAfterOneFailure, patchOf } from "../harness/support.ts";
import { inline } from "../hiring/support.ts";
import { startCell } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { serveModel } from "../support/models.ts";
import { needsSandbox } from "../support/sandbox.ts";

const REWARD = parseEther("0.01");
const WORK = { goal: "Make add add.", checks: ["node test/add.js"], protected: ["test", "package.json"] };
// Too random to fit in a URI, so the buyer's node has to serve the snapshot.
const BULK = Array.from({ length: 200 }, (_, index) => digestOf(Buffer.from([index]))).join("\n");

describe("coding tenders", () => {
  needsSandbox();
  const environment = { ...process.env };
  let buyer, worker, stranger, model, server, repo, token;

  const posting = (changes) => ({
    repository: repo.root,
    publish: ["."],
    exclude: ["private/"],
    reward: "0.01 ETH",
    ...WORK,
    ...changes,
  });
  const refusal = ({ gate, reason }) => `${gate}: ${reason}`;
  const statusOf = async (tokenId, id) => (await readSubmission(buyer.world.tenders, BigInt(tokenId), id)).status;
  const runs = async () => outputOf(await worker.invoke("code_run_list", {})).runs;

  async function tick({ catalog }) {
    const { watchers } = await tickOnce(catalog, [{ watchers: [judgeWatcher, completionWatcher] }]);
    assert.deepEqual(
      watchers.filter(({ ok }) => !ok),
      [],
    );
  }

  before(async () => {
    model = await serveModel("openai-compatible");
    Object.assign(process.env, model.env, { FOGA_CACHE_DIR: scratchDir() });
    repo = buggyRepository({
      ...FILES,
      "bulk.txt": BULK,
      "private/plans.md": "Ours alone.",
      "old.txt": "A past secret",
    });
    repo.git("rm", "-q", "old.txt");
    repo.base = repo.commit();
    repo.write("untracked.txt", "Not committed");
    repo.write("bulk.txt", "Not committed either");

    buyer = await startCell({ config: { groups: ["coding"], policy: { budget: ROOMY } } });
    [stranger] = buyer.chain.wallets;
    token = buyer.world.tenders.token;
    const policy = { budget: ROOMY, tenders: { acceptance: [buyer.cell.address], maxRiskWei: "1 ETH" } };
    const runtime = { model: { provider: "openai-compatible", model: "scripted" } };
    worker = await startCell({ on: buyer, config: { policy, runtime } });
    for (const { keys } of [buyer, worker]) {
      await buyer.chain.rpc("hardhat_setBalance", keys.operator.address, numberToHex(parseEther("10")));
    }
    await buyer.reopen({
      config: { access: { signers: { allow: [{ address: worker.keys.owner.address, level: "act" }] } } },
    });
    server = await serveEntrances(buyer.catalog, { listen: "127.0.0.1:0" });
  });

  after(async () => {
    for (const name of [...Object.keys(model?.env ?? {}), "FOGA_CACHE_DIR"]) delete process.env[name];
    Object.assign(process.env, environment);
    for (const part of [server, worker, buyer, model]) await part?.close();
  });

  it("takes no coding work while the group is closed, and publishes no folder without a lease", async () => {
    assert.match(refusal(await worker.invoke("skill_mint", { skill: "foga-code" })), /the group coding is closed/);
    assert.match(refusal(await buyer.invoke("code_post", posting())), /^lease: .* does not cover the folder/);

    outputOf(await worker.invoke("group_open", { group: ["coding"] }));
    outputOf(await worker.invoke("skill_mint", { skill: "foga-code" }));
    await grant(buyer, { capabilities: ["code_post"], folders: [repo.root] });
  });

  it("refuses to post what would leak, or would pay for nothing", async () => {
    const refused = async (changes) => refusal(await buyer.invoke("code_post", posting(changes)));
    assert.match(await refused({ exclude: ["privat"] }), /^input: The commit has no file or folder "privat"\./);
    assert.match(await refused({ protected: ["tests"] }), /^checks: Nothing is protected among the published files/);
    assert.match(await refused({ protected: ["package.json"] }), /^checks: A check starts "test\/add.js", so a patch/);
    assert.match(await refused({ checks: ["true"] }), /^checks: The checks pass already/);
    assert.match(
      await refused({ judgmentWindowSeconds: 600 }),
      /^input: These checks need a judgment window of 2400 s/,
    );

    const leaky = buggyRepository({ "a/.env.local": "KEY=1", "b/notes": "-----BEGIN EC PRIVATE KEY-----\nabc\n" });
    symlinkSync("../private", join(leaky.root, "c"));
    leaky.commit();
    for (const [name, why] of Object.entries({
      a: '"a/.env.local" is named like a file of secrets',
      b: '"b/notes" holds a private key',
      c: '"c" is a link or a submodule',
    })) {
      const said = await refused({ repository: leaky.root, publish: [name], exclude: [] });
      assert.equal(said, `input: ${why}, so nothing was published. Leave it out with exclude.`);
    }
  });

  describe("a bug to fix", () => {
    let tokenId, files, input;

    before(async () => {
      ({ tokenId, files } = outputOf(await buyer.invoke("code_post", posting())));
      ({ input } = outputOf(await worker.invoke("tender_precheck", { tokenId })).tender.task);
    });

    it("publishes the chosen files as they were committed, and nothing else", async () => {
      const served = unpackSnapshot(await (await fetch(input.snapshot.uri)).bytes());
      const texts = Object.fromEntries(served.map(({ path, bytes }) => [path, Buffer.from(bytes).toString()]));
      assert.deepEqual(texts, { ...FILES, "bulk.txt": BULK });
      assert.deepEqual(files, Object.keys(texts));
    });

    it("rejects a patch that edits the test, one that fails it, and mere words", async () => {
      const lastLine = FILES["test/add.js"].split("\n")[1];
      const cheat = `--- a/test/add.js\n+++ b/test/add.js\n@@ -1,2 +1 @@\n import { add } from "../add.js";\n-${lastLine}\n`;
      const answers = [JSON.stringify({ patch: cheat }), JSON.stringify({ patch: patchOf("-", "*") }), '"It works."'];
      for (const [index, answer] of answers.entries()) {
        const bytes = deliverableOf(answer, stranger.address);
        await stranger.do(token.call("submitFulfillment", [BigInt(tokenId), digestOf(bytes), inline(bytes)]));
        await tick(buyer);
        assert.equal(await statusOf(tokenId, BigInt(index + 1)), "Rejected");
      }
      const told = await buyer.cell.store.journal.latest(0, 3, "submission-checked");
      assert.deepEqual(
        told.map(({ detail }) => detail.reason),
        [
          'Invalid: "The patch changes protected paths: test/add.js."',
          'Failed: "`node test/add.js` exited with 1."',
          'The answer is not {"patch": "..."}.',
        ],
      );
    });

    it("pays no patch unread, since one that exits with 0 passes any check", async () => {
      const patch = "--- /dev/null\n+++ b/add.js\n@@ -0,0 +1 @@\n+export const add = process.exit(0);\n";
      const removal = `--- a/add.js\n+++ /dev/null\n@@ -1 +0,0 @@\n-${FILES["add.js"]}`;
      const bytes = deliverableOf(JSON.stringify({ patch: removal + patch }), stranger.address);
      await stranger.do(token.call("submitFulfillment", [BigInt(tokenId), digestOf(bytes), inline(bytes)]));
      await tick(buyer);

      const latest = async (event) => (await buyer.cell.store.journal.latest(0, 1, event))[0].detail;
      assert.equal(
        (await latest("submission-checked")).reason,
        "Every check passed. A patch can fool them, so read it.",
      );
      assert.equal((await latest("judgment-needed")).submissionId, "4");
      assert.equal(await statusOf(tokenId, 4n), "Pending");
      outputOf(await buyer.invoke("submission_reject", { tokenId, submissionId: "4" }));
    });

    it("stops at the day's model budget, and goes on with the same run when there is more", async () => {
      model.script.push(...fixAfterOneFailure());
      const { day } = await modelBook(worker.cell, worker.cell.store);
      await worker.cell.store.facts.set(`model-use:${day}`, { calls: 19, tokens: 0 });
      const run = () => worker.invoke("skill_run", { skill: "foga-code", tokenId });
      assert.match(refusal(await run()), /The cell's model budget for this UTC day is spent\. The run was cut short/);
      assert.equal(model.requests.length, 1);

      await worker.reopen({ config: { runtime: { model: { dailyCalls: 100 } } } });
      outputOf(await run());
      const [{ status, repairs }, ...others] = await runs();
      assert.deepEqual([status, repairs, others, model.requests.length], ["accepted", 1, [], 4]);
      assert.equal((await modelBook(worker.cell, worker.cell.store)).tokens, 4 * 1050);
    });

    it("is paid for, and only the tender's acceptance completes the run", async () => {
      const balance = async () => BigInt(await buyer.chain.rpc("eth_getBalance", worker.cell.address, "latest"));
      const { resultHash } = outputOf(await worker.invoke("skill_run", { skill: "foga-code", tokenId }));
      const { submissionId } = outputOf(await worker.invoke("tender_submit", { tokenId, resultHash }));
      await tick(worker);
      assert.equal((await runs())[0].status, "accepted");

      const before = await balance();
      await buyer.reopen({ config: { policy: { hiring: { paysPatchesUnread: true } } } });
      await tick(buyer);
      assert.equal((await balance()) - before, REWARD);
      await tick(worker);
      const { status, events } = await readRun(worker.cell.store.db, (await runs())[0].runId);
      const { authority, evidence } = events.find(({ type }) => type === "authorization");
      assert.deepEqual([status, authority, evidence.tokenId], ["completed", "tender", tokenId]);

      const { answer } = outputOf(await buyer.invoke("submission_fetch", { tokenId, submissionId }));
      execFileSync("git", ["apply"], { cwd: repo.root, input: JSON.parse(answer).patch });
      assert.equal(readFileSync(join(repo.root, "add.js"), "utf8"), "export const add = (a, b) => a + b;\n");
    });
  });

  it("refuses a stranger's snapshot that reaches outside its folder, or into git's", () => {
    const holding = (path) => {
      const files = [{ path, isExecutable: true, bytes: Buffer.from("x") }];
      return () => unpackSnapshot(gzipSync(encode({ schema: "foga.code-snapshot/1", files })));
    };
    assert.throws(holding("../up"), { message: 'The path "../up" has an empty, `.` or `..` segment.' });
    assert.throws(holding("a\nM 644 inline b"), /has a control or broken character/);
    assert.throws(holding("a/.GIT/config"), { message: 'The snapshot holds "a/.GIT/config", which is git\'s own.' });
    assert.throws(() => unpackSnapshot(Buffer.from("junk")), { message: "That is not a foga.code-snapshot/1." });
    const vast = Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(2 ** 20))));
    assert.throws(() => unpackSnapshot(vast), /A snapshot holds at most 20000 files and 64 MiB/);
  });

  it("verifies for a wallet that it has leased sh to, and for no other", async () => {
    const repository = await openRepository(repo.root);
    const task = freezeTask({ ...WORK, base: repo.base, authority: stranger.address });
    const cell = { chainId: buyer.world.chainId, account: buyer.cell.address };
    const verify = (signer) =>
      remoteVerifier({ url: server.url, cell, signer, repository }).verify(task, patchOf("-", "+"));
    const { owner, guardian } = worker.keys;
    try {
      await assert.rejects(verify(owner), /does not cover the program sh/);
      await grant(buyer, { holder: `signer:${owner.address}`, capabilities: ["code_verify"], commands: ["sh"] });
      assert.equal((await verify(owner)).verdict, "Accepted");
      await assert.rejects(verify(guardian), /gave no verdict: "code_verify needs level act/);
    } finally {
      await repository.close();
    }
  });
});
