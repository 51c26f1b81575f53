import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { parseAbi, parseEther, toFunctionSignature, zeroAddress, zeroHash } from "viem";
import { CREATE2_DEPLOYER } from "../../core/cell/deployment.ts";
import { isCellCode } from "../../core/cell/recognition.ts";
import { Revert } from "../../core/chain/revert.ts";
import { fundsWhenAttesting } from "../../core/flows/standing.ts";
import { jcs, keccakText, sha256Text } from "../../core/formats/json.ts";
import { createQuickJsExecutor } from "../../core/sandbox/quickjs.ts";
import { SAMPLE_FILING, SHIPPED_INPUTS_DIR } from "../../core/sandbox/shipped.ts";
import { readAnchor } from "../../core/standards/liveness/anchor.ts";
import { backingRegistry } from "../../core/standards/liveness/registries.ts";
import { artifactOf } from "../../core/world/bundle.ts";
import { connectWorld } from "../../core/world/world.ts";
import { bearCell } from "../../features/birth/birth.ts";
import { FundsNeeded } from "../../features/birth/funds.ts";
import { migrateCell } from "../../features/birth/migration.ts";
import { FEATURES } from "../../features/index.ts";
import { shippedPackage } from "../../features/skills/shipped.ts";
import { withHome } from "../../node/home.ts";
import { assertRefusal, outputOf, REWARD, SKILL, startMarket } from "../gates/market.ts";
import { asPublic, nonceOf, refusal } from "../life/support.ts";
import { EXTENSIONS, SEPOLIA, startSepoliaShaped } from "../support/attached.ts";
import { draftCell, editFile } from "../support/cell.ts";
import { rewindAfterEach, setBalance } from "../support/chain.ts";
import { describePublished, published } from "../support/vectors.ts";

describePublished("the extensions that an attached world is stripped of", () => {
  it("are all of our functions that their standards do not publish", () => {
    for (const [id, { contract }] of Object.entries(SEPOLIA.contracts)) {
      const { structs, interfaces } = published(
        /8004/.test(id) && !/^8419\/KYA|^8447/.test(id) ? 8004 : id.slice(0, 4),
        "abi.json",
      );
      const functionsIn = (abi) => abi.filter(({ type }) => type === "function");
      const standard = Object.values(interfaces).flatMap(({ abi }) => functionsIn(parseAbi([...structs, ...abi])));
      const signatures = new Set(standard.map((entry) => toFunctionSignature(entry)));
      const ours = functionsIn(artifactOf(contract).abi).filter((entry) => !signatures.has(toFunctionSignature(entry)));
      assert.deepEqual(
        ours.map(({ name }) => name),
        EXTENSIONS[contract]?.names ?? [],
        `EXTENSIONS in test/support/attached.ts, for ${id}`,
      );
    }
  });
});

describe("a world shaped like Sepolia's", () => {
  let on;
  before(async () => {
    on = await startSepoliaShaped();
  });

  it("has the shipped book's ids, a stranger's escrow and no extensions", async () => {
    const { book, world, chain } = on;
    assert.deepEqual(Object.keys(book.contracts).sort(), Object.keys(SEPOLIA.contracts).sort());
    assert.equal(await world.disputes.escrow.read("admin"), chain.wallets.at(-1).address);
    assert.equal(await fundsWhenAttesting(world.standing), false);
    const revoked = world.standing.registry.read("isCredentialRevoked", [zeroHash, zeroHash, 0, zeroHash, 0n]);
    for (const extension of [revoked, world.standing.groth16.read("verificationKey")]) {
      await assert.rejects(extension, (error) => error instanceof Revert && error.data === "0x");
    }
  });

  it("lacks a contract only for whoever uses it", async () => {
    const { "8471/ADRFServiceEscrow": _, ...contracts } = on.book.contracts;
    const world = connectWorld({ ...on.book, contracts }, on.chain.reader);
    assert.equal(await world.tenders.token.read("symbol"), "FTSK");
    const lack = /^The world attached-31337 has no 8471\/ADRFServiceEscrow\.$/;
    await refusal(world.disputes.escrow.read("admin"), lack, /world deploy/);
  });

  describe("at its first birth", () => {
    rewindAfterEach(() => on.chain);
    const bear = ({ configPath, keys, chain }) =>
      bearCell({ configPath, keys, endpoints: [asPublic(chain)], pace: { pollMs: 1, confirmations: 0n } });
    const request = (draft) => refusal(bear(draft), /^The owner has 0 ETH and needs/);

    it("asks for the factory's price too, and is born on exactly that; the next pays for no factory", async () => {
      const [first, second] = [await draftCell({ on }), await draftCell({ on })];
      const asked = await request(first);
      assert.ok(asked instanceof FundsNeeded);
      assert.match(asked.message, /of which 0\.\d+ ETH deploys this world's cell factory\. Nothing was sent\.$/);

      await setBalance(on, asked.address, asked.needed);
      const born = await bear(first);
      assert.ok(isCellCode(on.world.cell, await on.chain.reader.code(born.account)));

      const askedLater = await request(second);
      assert.doesNotMatch(askedLater.message, /factory/);
      await setBalance(on, askedLater.address, askedLater.needed);
      assert.equal((await bear(second)).sent, born.sent - 2);
    });

    it("sends nothing on a chain without the deterministic deployer", async () => {
      const draft = await draftCell({ on });
      await on.chain.rpc("hardhat_setCode", CREATE2_DEPLOYER.address, "0x");
      await setBalance(on, draft.keys.owner.address, parseEther("1"));
      await refusal(bear(draft), /has no cell factory, and its chain has no deterministic deployer\.$/);
      assert.equal(await nonceOf(on, draft.keys.owner.address), 0);
    });

    it("pays no capital to a factory that the book names and the chain lacks", async () => {
      const draft = await draftCell({ on });
      const nothing = { address: on.chain.wallets[5].address, contract: "CellAccount" };
      editFile(draft.worldPath, { contracts: { "cell/CellAccount": nothing, "cell/CellAccountFactory": nothing } });
      await refusal(bear(draft), /has its cell factory at 0x\w+, where there is no contract\.$/);
    });

    it("takes no factory of another world from the cell's file", async () => {
      const elsewhere = await on.chain.deploy("CellAccount", Array(3).fill(on.world.identity.registry.address));
      const { address: factory } = await on.chain.deploy("CellAccountFactory", [elsewhere.address]);
      const draft = await draftCell({ on, config: { identity: { factory } } });
      await refusal(bearCell(draft), /names makes cells of another world\.$/, /^Remove identity\.factory/);
    });

    it("keeps to the factory in the cell's file when the build has moved on", async () => {
      const draft = await draftCell({ on });
      const registries = [on.world.safety.bindings, on.world.identity.registry, on.world.liveness.registry];
      const earlier = await on.chain.deploy(
        "CellAccount",
        registries.map(({ address }) => address),
      );
      editFile(draft.configPath, {
        identity: { factory: (await on.chain.deploy("CellAccountFactory", [earlier.address])).address },
      });

      const code = await on.chain.reader.code((await bearCell(draft)).account);
      const isKnownAtHome = await withHome({ ...draft, features: FEATURES }, async ({ world }) =>
        isCellCode(world.cell, code),
      );
      assert.deepEqual([isKnownAtHome, isCellCode(on.world.cell, code)], [true, false]);
    });
  });

  describe("for a cell that lives there", () => {
    let rig;
    before(async () => {
      rig = await startMarket({ on });
    });
    after(() => rig.close());

    const input = { document: SAMPLE_FILING };
    const THEIR_PACKAGE = sha256Text("another's package of the same skill");

    async function answerOf(skill, input, packageHash) {
      const ours = await shippedPackage(skill);
      const grants = { chain: on.world, inputDir: SHIPPED_INPUTS_DIR };
      const named = { ...ours, packageHash: packageHash ?? ours.packageHash };
      return (await createQuickJsExecutor().run(named, { input, grants })).answer;
    }

    async function assertPaidFor(skill, tokenId) {
      const before = await rig.balance();
      outputOf(await rig.invoke("tender_precheck", { tokenId }));
      const run = outputOf(await rig.invoke("skill_run", { skill, tokenId }));
      const { status } = outputOf(await rig.invoke("tender_submit", { tokenId, resultHash: run.resultHash }));
      assert.deepEqual([status, (await rig.balance()) - before], ["Accepted", REWARD]);
      return run;
    }

    /** A tender as the original's cells write one, made of the standard's calls and none of our flows. */
    async function originalTender(skill, input, answer) {
      const { token, hashlock } = on.world.tenders;
      const { demander } = rig;
      const answerHash = sha256Text(answer);
      const acceptance = { mode: "verifier", profile: "x-hashlock-v1", verifier: hashlock.address, answerHash };
      const text = jcs({ schema: "foga.task/1", skill, packageHash: THEIR_PACKAGE, input, acceptance });
      const settleBy = (await on.chain.now()) + 86_400n;
      const terms = [zeroAddress, REWARD, 1n, settleBy, settleBy, 0n, 0n, 604_800n];
      const hashes = [keccakText(`{"skill":"${skill}","td":"foga.task/1"}`), sha256Text(text)];
      const uri = `data:application/json;base64,${btoa(text)}`;

      const mint = token.call("mintTask", [
        demander.address,
        demander.address,
        hashlock.address,
        ...hashes,
        uri,
        terms,
      ]);
      const { tokenId } = token.event("TaskUpdated", await demander.do(mint));
      await demander.do(token.call("fundTask", [tokenId, REWARD], { value: REWARD }));
      await demander.do(hashlock.call("commitAnswer", [token.address, tokenId, answerHash]));
      return String(tokenId);
    }

    it("it finds a stranger's tender, and is paid for it", async () => {
      const task = { skill: SKILL, packageHash: rig.packageHash, input };
      const { tokenId } = await rig.post({ task, answer: await answerOf(SKILL, input), isKnown: false });
      const { tenders } = outputOf(await rig.invoke("tender_list", {}));
      assert.deepEqual(
        tenders.map((tender) => tender.tokenId),
        [tokenId],
      );
      await assertPaidFor(SKILL, tokenId);
    });

    it("its record is backed while it stays alive in both registries, and agent 0 resolves (GEN-15, FF-24, F16)", async () => {
      const resolved = async () => outputOf(await rig.invoke("identity_resolve", { address: rig.address }));
      assert.partialDeepStrictEqual(await resolved(), { agent: { agentId: "0" }, record: { backed: true } });

      // The backing registry's window is the shorter.
      await on.chain.mineAt((await on.chain.now()) + 31n * 86_400n);
      assert.equal((await resolved()).record.backed, false);
      const { registries } = outputOf(await rig.invoke("aid_heartbeat", {}));
      assert.deepEqual(
        [registries.map(({ state }) => state), (await resolved()).record.backed],
        [["ACTIVE", "ACTIVE"], true],
      );
    });

    it("it is paid by the original's cells, with an answer that names their package and the world", async () => {
      const extracted = await assertPaidFor(
        SKILL,
        await originalTender(SKILL, input, await answerOf(SKILL, input, THEIR_PACKAGE)),
      );
      assert.deepEqual([extracted.report.skill.packageHash, extracted.packageHash], [THEIR_PACKAGE, rig.packageHash]);

      const skill = "foga-probe";
      outputOf(await rig.invoke("skill_mint", { skill }));
      const subject = { subject: rig.address, block: Number((await on.chain.reader.block()).number) };
      const { report } = await assertPaidFor(
        skill,
        await originalTender(skill, subject, await answerOf(skill, subject, THEIR_PACKAGE)),
      );
      assert.deepEqual([report.skill.packageHash, report.world.worldId], [THEIR_PACKAGE, on.book.worldId]);
    });

    it("it refuses another's package when its answer differs, or when a judge would accept", async () => {
      const answer = await answerOf(SKILL, input, THEIR_PACKAGE);
      const task = { skill: SKILL, packageHash: THEIR_PACKAGE, input };
      const tenders = [
        await originalTender(SKILL, input, `${answer} `),
        (await rig.post({ task, answer, isJudged: true })).tokenId,
      ];
      for (const tokenId of tenders) {
        assertRefusal(await rig.invoke("tender_precheck", { tokenId }), "skill", /^The task asks for the package/);
      }
    });

    it("it writes a tender in the original's form", async () => {
      const minted = outputOf(await rig.invoke("tender_mint", rig.minting({ form: "original" })));
      const id = [BigInt(minted.tokenId)];
      const text = await (await fetch(await rig.token.read("taskURI", id))).text();
      assert.partialDeepStrictEqual(await rig.token.read("taskOf", id), {
        tdHash: keccakText(`{"skill":"${SKILL}","td":"foga.task/1"}`),
        taskHash: sha256Text(text),
      });
      assert.deepEqual(
        [minted.taskHash, JSON.parse(text).acceptance.answerHash],
        [sha256Text(text), minted.answerHash],
      );
    });

    it("it finds its ids again without its store, and its successor takes over in both registries (GEN-15)", async () => {
      const draft = await draftCell({ on });
      const born = await bearCell(draft);
      await rm(join(draft.dir, "cell.sqlite"));
      assert.deepEqual(await bearCell(draft), { ...born, sent: 0 });

      const to = join(draft.dir, "next.config.json");
      const { account } = await migrateCell({ ...draft, to });
      for (const registry of [on.world.liveness.registry, backingRegistry(on.world)]) {
        const [old, heir] = await Promise.all([born.account, account].map((cell) => readAnchor(registry, cell)));
        assert.deepEqual([old.state, heir.state], ["RETIRED", "ACTIVE"]);
      }
      assert.equal(JSON.parse(readFileSync(to, "utf8")).identity.factory, on.world.cell.factory.address);
    });
  });
});
