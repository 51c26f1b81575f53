import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { sql } from "kysely";
import { parseEther } from "viem";
import { keccakJcs } from "../../core/formats/json.ts";
import { assertRefusal, outputOf, startMarket } from "../gates/market.ts";
import { CALLERS } from "../support/cell.ts";

describe("what a cell reports", () => {
  const { admin, agent, otherAgent, anonymous } = CALLERS;
  let rig;
  let minted;
  let refused;
  const ask = async (caller, name, input) => outputOf(await rig.invoke(name, input, { caller }));

  before(async () => {
    rig = await startMarket();
    minted = await rig.invoke("tender_mint", rig.minting({ jobId: "mine" }), { caller: agent });
    refused = await rig.invoke("tender_mint", rig.minting({ rewardWei: "1 ETH" }), { caller: agent });
    outputOf(await rig.invoke("tender_mint", rig.minting({ jobId: "theirs" }), { caller: otherAgent }));
  });
  after(() => rig.close());

  describe("of its records", () => {
    it("shows a caller its job and transaction, with what the chain charged", async () => {
      const [{ operationId, txHash }] = minted.operations;
      const { gasUsed, effectiveGasPrice, blockNumber } = await rig.chain.reader.receipt(txHash);
      const operation = await ask(agent, "operation_status", { operationId });
      assert.partialDeepStrictEqual(operation, {
        key: operationId,
        signer: rig.keys.operator.address,
        status: "confirmed",
        txHash,
        block: String(blockNumber),
        caller: agent.id,
        valueWei: String(parseEther("0.0008")),
        gasCostWei: String(gasUsed * effectiveGasPrice),
      });
      const job = await ask(agent, "job_status", { jobId: "mine" });
      assert.deepEqual([job.status, job.result, job.operations], ["done", minted.output, [operation]]);
    });

    it("reads another's record as null, like one that does not exist, except for the operator (ENT-7)", async () => {
      const [{ operationId }] = minted.operations;
      assert.equal(await ask(otherAgent, "job_status", { jobId: "mine" }), null);
      assert.equal(await ask(otherAgent, "operation_status", { operationId }), null);
      assert.equal(await ask(agent, "job_status", { jobId: "none" }), null);
      assert.equal((await ask(admin, "job_status", { jobId: "mine" })).caller, agent.id);
      assertRefusal(
        await rig.invoke("job_status", { jobId: "mine" }, { caller: anonymous }),
        "permission",
        /visibility/,
      );
    });

    it("lists a caller's own jobs, and all of them for the operator, newest first", async () => {
      const ids = async (caller, input) => (await ask(caller, "operation_list", input)).jobs.map(({ id }) => id);
      assert.deepEqual(await ids(agent), ["mine"]);
      assert.deepEqual(await ids(admin, { limit: 2 }), ["theirs", "mine"]);
    });

    it("lists a caller's own decisions, oldest first, and a read leaves none (NODE-3)", async () => {
      const list = async (caller, input) => (await ask(caller, "decision_list", input)).decisions;
      const [allowed, refusal, ...more] = await list(agent);
      assert.deepEqual([allowed.id, allowed.jobId, allowed.verdict, more], [minted.decisionId, "mine", "allowed", []]);
      const { decisionId: id, reason } = refused;
      assert.partialDeepStrictEqual(refusal, {
        id,
        entrance: "http",
        mode: "act",
        gate: "budget",
        reason,
        model: null,
      });

      assert.deepEqual(await list(admin, { verdict: "refused" }), [refusal]);
      assert.deepEqual(
        (await list(admin, { capability: "tender_mint", limit: 2 })).map(({ caller }) => caller),
        [agent.id, otherAgent.id],
      );
    });

    it("finds decisions by an index on all of their filters, whichever are given (L1)", async () => {
      for (const filters of [
        ["caller"],
        ["capability"],
        ["verdict"],
        ["caller", "capability"],
        ["caller", "verdict"],
        ["capability", "verdict"],
        ["caller", "capability", "verdict"],
      ]) {
        const matching = ["cell", ...filters].map((column) => `${column} = 'x'`).join(" and ");
        const query = `explain query plan select * from decisions where ${matching} order by seq desc limit 200`;
        const { rows } = await sql.raw(query).execute(rig.cell.store.db);
        const search = ["cell", ...filters].map((column) => `${column}=?`).join(" AND ");
        assert.deepEqual(
          rows.map(({ detail }) => /\((.*)\)/.exec(detail)?.[1]),
          [search],
        );
      }
    });

    it("keeps one unvouched signer's decisions from another (ENT-7)", async () => {
      const [one, other] = ["signer:1", "signer:2"].map((id) => ({ ...CALLERS.builder, id, isAnonymous: true }));
      const { decisionId } = await rig.invoke("tender_mint", rig.minting(), { caller: one, mode: "simulate" });
      assert.deepEqual(
        (await ask(one, "decision_list")).decisions.map(({ id }) => id),
        [decisionId],
      );
      assert.deepEqual((await ask(other, "decision_list")).decisions, []);
    });

    it("exports the whole record to the operator alone, without signed bytes, and says when a limit cut it", async () => {
      const evidence = await ask(admin, "evidence_export");
      const summary = { isComplete: true, allowed: 3, refused: 1, jobs: 3, valueWei: String(parseEther("0.0016")) };
      assert.partialDeepStrictEqual(evidence, { schema: "foga.node-evidence/1", account: rig.address, summary });
      assert.equal(evidence.facts.identity.agentId, "0");

      const { signed } = await rig.cell.store.operations.find(minted.operations[0].operationId);
      assert.equal(JSON.stringify(evidence).includes(signed.bytes), false);
      assert.equal((await ask(admin, "evidence_export", { limit: 3 })).summary.isComplete, false);
      assertRefusal(await rig.invoke("evidence_export", {}, { caller: agent }), "permission", /operator visibility/);
    });
  });

  describe("of its world", () => {
    const text = async (name) => (await ask(anonymous, "spec_read", { name })).text;

    it("names the chain and each contract", async () => {
      const { contracts, ...rest } = await ask(anonymous, "world_describe");
      const { worldId, bundleHash } = rig.book;
      assert.deepEqual(rest, { worldId, chainId: 31337, network: "test", bundleHash, doctor: null });
      assert.deepEqual(contracts, rig.world.addresses);
    });

    it("gives the specification that the chain pins, and a schema that the cell's file meets", async () => {
      assert.equal(keccakJcs(JSON.parse(await text("foga-cell-v1"))), rig.identity.specification.contentHash);

      const meets = new Ajv2020({ validateFormats: false }).compile(JSON.parse(await text("cell-config-schema")));
      const file = JSON.parse(readFileSync(rig.configPath, "utf8"));
      assert.deepEqual([meets(file), meets({ ...file, polcy: {} })], [true, false]);
    });

    it("gives the cell's policy and the quickstart, and no other file", async () => {
      assert.deepEqual(JSON.parse(await text("policy")), (await ask(anonymous, "cell_status")).policy);
      assert.match(await text("quickstart"), /foga quickstart/);
      assertRefusal(await rig.invoke("spec_read", { name: "../package" }), "input", /^name: /);
    });

    it("has a matrix with a row for each standard, which cites only checks that the genesis makes (DOC-12)", async () => {
      const matrix = await text("compatibility-matrix");
      const pages = readdirSync(new URL("../../docs/standards", import.meta.url));
      assert.deepEqual(matrix.match(/erc-\d{4}\.md/g), pages.sort());

      const scenes = new URL("../../tasks/genesis/scenes/", import.meta.url);
      const story = readdirSync(scenes)
        .map((name) => readFileSync(new URL(name, scenes), "utf8"))
        .join("");
      assert.deepEqual(
        matrix.match(/T\d-C\d+/g).filter((id) => !story.includes(`"${id}"`)),
        [],
      );
    });
  });
});
