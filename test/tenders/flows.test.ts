import assert from "node:assert/strict";
import { parseEther } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { CELL_SPECIFICATION } from "../../core/cell/covenant.ts";
import { planCell } from "../../core/cell/creation.ts";
import { birth } from "../../core/flows/birth.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { fulfilTender, submitWork } from "../../core/flows/fulfil-tender.ts";
import { registerSpecification } from "../../core/flows/guarding.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { describeSkill, publishSkills, updateSkill } from "../../core/flows/publish-skills.ts";
import { inlineJson } from "../../core/formats/data-uri.ts";
import { keccakJcs, sha256Text } from "../../core/formats/json.ts";
import { filesOf } from "../../core/packages/files.ts";
import { rootLink } from "../../core/packages/objects.ts";
import { openSkill, packSkill, reviseSkill } from "../../core/packages/skill.ts";
import { findTasks, readRecord } from "../../core/standards/discovery/records.ts";
import { readCommitment, requireCommitted } from "../../core/standards/skills/binding.ts";
import { precheck } from "../../core/standards/tenders/precheck.ts";
import { readSubmission, readTender } from "../../core/standards/tenders/tender.ts";
import { readUnit } from "../../core/standards/units/units.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { startWorld } from "../support/world.ts";
import { TERMS } from "./market.ts";

const REWARD = parseEther("0.001");
const ANSWER = "a".repeat(1500);
const TASK = { skill: "greeter", packageHash: sha256Text("package"), input: { name: "Ada" } };

describe("work in a world", () => {
  let chain, world, key, judge, buyer, worker, coin, settleBy;

  async function bear(specification, [owner, operator], groups) {
    const settings = { owner: owner.address, operator: operator.address, guardian: judge.address, specification };
    const tokenCaps = [{ asset: coin.address, daily: 100n }];
    const plan = planCell(world, {
      ...settings,
      groups: ["identity", ...groups],
      dailyEtherCap: 9n * REWARD,
      tokenCaps,
    });
    const cell = cellActor(operator, plan.address);
    const creation = { plan, profile: { name: "Cell", description: "A cell." }, capital: parseEther("1") };
    return { ...cell, operator, ...(await runFlow("", birth({ owner: owner.actor, cell }, world, creation))) };
  }

  before(async () => {
    ({ chain, world } = await startWorld());
    [, key, judge] = chain.wallets;
    coin = await chain.deployMock("SilentToken");
    const specification = await runFlow("", registerSpecification(key.actor, world.safety, CELL_SPECIFICATION));
    buyer = await bear(specification, chain.wallets.slice(3), ["demander"]);
    worker = await bear(specification, chain.wallets.slice(5), ["labour", "skills-provider"]);
    settleBy = (await chain.now()) + 86_400n;
  });
  rewindAfterEach(() => chain);

  const post = (by, changes = {}) =>
    runFlow(
      "",
      postTender(by, world, {
        task: TASK,
        acceptance: { answerHash: sha256Text(ANSWER) },
        reward: REWARD,
        settleBy,
        ...changes,
      }),
    );
  const workOn = ({ tokenId, task }, answer = ANSWER) => ({ tokenId, task, answer, worker: "test" });

  /** The actor, and a list that gathers what each of its stages leaves on chain. */
  function watched(actor) {
    const stages = [];
    const send = async (scope, calls) => stages[stages.push(await actor.send(scope, calls)) - 1];
    return [{ ...actor, send }, stages];
  }

  describe("a hashlock tender", () => {
    it("is posted, frozen, funded and recorded in one transaction, and earned in another (8414-R123, 8414-R124, 8414-R127)", async () => {
      const [[demander, posting], [fulfiller, earning]] = [watched(buyer), watched(worker)];
      const posted = await post(demander, { record: { name: "Greet Ada" } });
      const [offer] = await findTasks(world.discovery, { token: world.tenders.token.address });
      const tender = await readTender(world.tenders, offer.id);
      assert.deepEqual([offer.recordId, offer.level, tender.frozen, tender.escrow], [posted.recordId, 2, true, REWARD]);

      const before = await chain.reader.balance(worker.address);
      await runFlow("", fulfilTender(fulfiller, world, workOn(tender)));
      assert.equal((await chain.reader.balance(worker.address)) - before, REWARD);
      assert.deepEqual(
        [...posting, ...earning].map(({ receipts }) => receipts.length),
        [1, 1],
      );
    });

    it("works between bare keys, and the receipt does not give the answer away", async () => {
      const posted = await post(key.actor);
      const [fulfiller, stages] = watched(judge.actor);
      const { submissionId } = await runFlow("", fulfilTender(fulfiller, world, workOn(posted)));

      assert.equal((await readSubmission(world.tenders, posted.tokenId, submissionId)).status, "Accepted");
      assert.deepEqual(await inlineJson(world.tenders.token.event("FulfillmentSubmitted", stages[0]).resultURI), {
        schema: "foga.run-receipt/1",
        ...TASK,
        tokenId: "1",
        answerHash: sha256Text(ANSWER),
        fulfiller: `eip155:31337:${judge.address.toLowerCase()}`,
        worker: "test",
      });
    });

    it("gets no submission with a wrong answer, or without a proof", async () => {
      const posted = await post(key.actor);
      await assert.rejects(
        runFlow("", fulfilTender(worker, world, workOn(posted, "b"))),
        /not the one that tender 1 commits to/,
      );
      await assert.rejects(runFlow("", submitWork(worker, world, workOn(posted))), /has no judge/);
      assert.equal((await readTender(world.tenders, posted.tokenId)).submissionCount, 0n);
    });

    it("is funded in a token like USDT, by a cell or over a key's stale allowance (F19)", async () => {
      const token = { address: coin.address, symbol: "PLN", decimals: 6 };
      for (const { address } of [buyer, key]) await key.do(coin.call("mint", [address, 50n]));
      await key.do(coin.call("approve", [world.tenders.token.address, 7n]));

      for (const [by, allowance] of [[buyer], [key.actor, 7n]]) {
        const posted = await post(by, { reward: 50n, token: { ...token, allowance } });
        await runFlow("", fulfilTender(worker, world, workOn(posted)));
      }
      assert.equal(await coin.read("balanceOf", [worker.address]), 100n);
    });

    it("withdraws a reward that was only credited", async () => {
      const blocking = await chain.deployMock("BlocklistToken");
      const setBlocked = (isBlocked) => key.do(blocking.call("setBlocked", [worker.address, isBlocked]));
      await key.do(blocking.call("mint", [key.address, 5n]));
      const posted = await post(key.actor, {
        reward: 5n,
        token: { address: blocking.address, symbol: "B", decimals: 0 },
      });

      await setBlocked(true);
      const send = (scope, calls) => worker.send(scope, calls).finally(() => setBlocked(false));
      await runFlow("", fulfilTender({ ...worker, send }, world, workOn(posted)));
      assert.equal(await blocking.read("balanceOf", [worker.address]), 5n);
    });
  });

  describe("a judged tender", () => {
    it("is funded for every completion, and takes the answer's hash as the result (8414-R114)", async () => {
      const posted = await post(buyer, { acceptance: { judge: judge.address }, completions: 2n });
      await assert.rejects(runFlow("", fulfilTender(worker, world, workOn(posted))), /is not a hashlock/);
      const { submissionId, resultHash } = await runFlow("", submitWork(worker, world, workOn(posted)));
      await judge.do(world.tenders.token.call("acceptFulfillment", [posted.tokenId, submissionId]));

      assert.deepEqual(
        [resultHash, (await readTender(world.tenders, posted.tokenId)).escrow],
        [sha256Text(ANSWER), REWARD],
      );
    });

    it("is refused before anything is sent when its terms would strand the money", async () => {
      await assert.rejects(post(key.actor, { completions: 0n }), /needs a reward and at least one completion/);
      await assert.rejects(post(key.actor, { judgmentWindow: 2n ** 40n }), /over a year/);
      await assert.rejects(
        post(key.actor, { task: { ...TASK, packageHash: "0x12" } }),
        /The task is malformed: "packageHash/,
      );
      assert.equal(await world.tenders.token.read("nextId"), 1n);
    });
  });

  describe("the pre-check", () => {
    const examine = (tokenId, changes) =>
      precheck(world, tokenId, {
        account: worker.address,
        operator: worker.operator.address,
        gasFloor: 1n,
        timeNeeded: 600n,
        ...changes,
      });
    const failing = async (...args) =>
      (await examine(...args)).findings.filter(({ ok }) => !ok).map(({ gate }) => gate);

    it("passes a fair tender, and names each thing that then goes wrong (8414-R122)", async () => {
      const { tokenId } = await post(key.actor);
      const { token } = world.tenders;
      assert.partialDeepStrictEqual(await examine(tokenId), {
        ok: true,
        tender: { updateAuthority: key.address, cancelled: false },
      });
      assert.deepEqual(await failing(tokenId, { gasFloor: 2n ** 99n, timeNeeded: 86_400n }), ["gas", "deadline"]);

      await judge.do(token.call("submitFulfillment", [tokenId, sha256Text("junk"), ""]));
      await key.do(token.call("cancelTask", [tokenId]));
      await chain.mineAt(settleBy + 400n * 86_400n);
      assert.deepEqual(await failing(tokenId), ["anchor", "cancelled", "deadline", "completions", "escrow"]);
      await assertReverts(examine(9n), "ERC721NonexistentToken");
    });

    it("trusts neither the URI nor the answer that the task promises (8414-R112, 8414-R113, 8414-R123)", async () => {
      const { token, hashlock } = world.tenders;
      const { tdHash, taskHash, uri } = await readTender(world.tenders, (await post(key.actor)).tokenId);
      for (const authority of [hashlock.address, judge.address]) {
        await key.do(token.call("mintTask", [key.address, key.address, authority, tdHash, taskHash, uri, TERMS]));
      }
      assert.deepEqual(await failing(2n), ["escrow", "acceptance"]);
      await key.do(hashlock.call("commitAnswer", [token.address, 2n, sha256Text("another")]));
      assert.deepEqual(await failing(2n), ["escrow", "acceptance"]);
      assert.deepEqual(await failing(3n), ["escrow", "acceptance"]);
      assert.match((await examine(2n)).warnings[0], /not frozen/);

      await key.do(token.call("setTaskURI", [1n, `${uri.slice(0, -4)}AAAA`]));
      assert.deepEqual(await failing(1n), ["task", "acceptance"]);
    });
  });

  describe("a skill", () => {
    const packed = (name) => packSkill(filesOf({ "SKILL.md": `# ${name}` }), { name });
    const [greeter, counter] = [packed("greeter"), packed("counter")];
    const revised = reviseSkill(greeter, { skillVersion: "1.1.0", files: { "SKILL.md": "# Better" } });
    const publish = (by, packages) =>
      runFlow("", publishSkills(by, world, packages, { document: worker.document, held: [], observedAt: settleBy }));

    it("is published with another in two transactions, with its record, its unit and the cell's document", async () => {
      const [publisher, stages] = watched(worker);
      const { published, document } = await publish(publisher, { greeter, counter });
      assert.equal(stages.flatMap(({ receipts }) => receipts).length, 2);

      for (const { skill, tokenId, recordId, unitId } of Object.values(published)) {
        await requireCommitted(world.skills, tokenId, skill);
        assert.deepEqual((await readRecord(world.discovery, recordId)).descriptor, describeSkill(skill));
        assert.equal((await readUnit(world.units, { unitId, version: 1 })).definition.unit.name, skill.manifest.name);
      }
      assert.equal((await world.liveness.registry.read("documentURI", [worker.address]))[1], keccakJcs(document));
    });

    it("moves to its next version, which the old package no longer matches (8338-R59, 8338-R65, 8338-R66, TX-40)", async () => {
      const { published } = await publish(worker, { greeter });
      const { tokenId, recordId, version } = await runFlow("", updateSkill(worker, world, published.greeter, revised));

      assert.deepEqual(openSkill(revised.objects, await readCommitment(world.skills, tokenId)).files, revised.files);
      assert.deepEqual(
        [
          version,
          await world.skills.token.read("skillURI", [tokenId]),
          (await readRecord(world.discovery, recordId)).level,
        ],
        [2n, `ipfs://${rootLink(revised.packageHash)}`, 2],
      );
      await assert.rejects(
        requireCommitted(world.skills, tokenId, greeter),
        /not the one that skill 1 commits to at version 2/,
      );
    });

    it("is never committed with a wrong predecessor", async () => {
      await assert.rejects(publish(worker, { revised }), /follows an earlier version/);
      const { published } = await publish(worker, { counter });
      await assert.rejects(
        runFlow("", updateSkill(worker, world, published.counter, revised)),
        /does not follow the present version/,
      );
    });
  });
});
