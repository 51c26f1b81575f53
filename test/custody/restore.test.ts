import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { numberToHex, parseEther, zeroHash } from "viem";
import { signSeal, verifyRecord } from "../../core/audit/seal.ts";
import { recordOf, subjectOf } from "../../features/audit/record.ts";
import { budgetUse, tokenBook } from "../../features/budget/books.ts";
import { passesOf } from "../../features/console/passes.ts";
import { backUp } from "../../features/custody/backup.ts";
import { restore } from "../../features/custody/restore.ts";
import { FEATURES } from "../../features/index.ts";
import { unixNow } from "../../node/access/envelope.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { consumeNonce } from "../../node/access/nonces.ts";
import { holdsOf } from "../../node/governance/holds.ts";
import { leasesOf, statusOf } from "../../node/governance/leases.ts";
import { usesOf } from "../../node/governance/uses.ts";
import { openCell } from "../../node/open.ts";
import { tickOnce } from "../../node/run.ts";
import { assertRefusal, outputOf, startMarket } from "../gates/market.ts";
import { CALLERS, editFile, startCell } from "../support/cell.ts";
import { scratchFoga } from "../support/foga.ts";
import { approve, backupOf, confirm, freshPath, optionsOf, restart } from "./support.ts";

describe("a cell that is restored from a backup", () => {
  let rig, tokenId;
  const fund = (amountWei, jobId) => rig.invoke("tender_fund", { tokenId, amountWei, jobId });

  before(async () => {
    rig = await startMarket();
    ({ tokenId } = await rig.post({ isJudged: true }));
  });
  after(() => rig.close());

  it("counts what it spent since the backup, sends nothing again, and goes on with the next nonce", async () => {
    outputOf(await fund("0.001 ETH", "early"));
    const backup = await backupOf(rig);
    const { txHash } = outputOf(await fund("0.002 ETH", "late"));
    const books = async () => [
      await budgetUse(rig.cell).then(({ value, fees }) => [value, fees]),
      await usesOf(rig.cell.store).unvouchedToday(),
      outputOf(await rig.invoke("earnings_report", {})).totals,
    ];
    const [known, sent] = [await books(), await rig.sentByOperator()];
    assert.notEqual(known[2], undefined);

    await restart(rig, backup);
    assert.deepEqual(await books(), known);
    assert.equal((await fund("0.001 ETH", "early")).idempotent, true);
    assertRefusal(await fund("0.003 ETH", "new"), "restore", /until the owner approves/, { passing: true });

    assert.match((await confirm(rig)).summary, /Transactions since: 1\. They paid: 0\.002 ETH\./);
    const repeated = await fund("0.002 ETH", "late");
    assertRefusal(repeated, "held", new RegExp(`It may repeat ${txHash}`), { passing: true });
    assert.equal(await rig.sentByOperator(), sent);

    await restart(rig, await backupOf(rig));
    await confirm(rig);
    outputOf(await fund("0.003 ETH", "new"));
    const again = await fund("0.002 ETH", "again");
    assertRefusal(again, "held", /It may repeat/, { passing: true });
    await approve(rig, again);
    assert.equal(await rig.sentByOperator(), sent + 2);
  });

  it("still fits into its lost store's place, after someone has asked how it is", async () => {
    const [lost, store] = [await startCell({ on: rig }), freshPath(rig, "sqlite")];
    outputOf(await lost.invoke("skill_mint", { skill: "foga-probe" }));
    const backup = await backupOf(lost);

    editFile(lost.configPath, { store });
    await lost.reopen({ keys: {} });
    outputOf(await lost.invoke("cell_status", {}));
    assert.equal((await restart(lost, backup, { store })).cell, lost.identity.account);
    await lost.close();
  });

  it("counts the tokens that it paid since", async () => {
    const dollar = await rig.chain.deployMock("DollarToken");
    await rig.setPolicy({ tokens: { USD: { address: dollar.address, dailyValue: "1000" } } });
    await rig.rival.do(dollar.call("mint", [rig.address, 10n ** 9n]));
    outputOf(await rig.invoke("token_open", { token: "USD" }));
    const { skill, packageHash, input } = rig.minting();
    const post = () => rig.invoke("tender_post", { skill, packageHash, input, reward: "5 USD", judgedBy: "person" });

    const backup = await backupOf(rig);
    outputOf(await post());
    await restart(rig, backup);
    assert.deepEqual(await tokenBook(rig.cell.store, dollar.address), { spent: 5_000_000n, reserved: 0n });
    await confirm(rig);
    assertRefusal(await post(), "held", /It may repeat/, { passing: true });
  });

  /** A backup that is taken just as a job's request to the chain is made, while the job goes on. */
  async function backupDuring(method, act, changes) {
    let backup;
    async function request(asked) {
      const isUnderWay = asked.method === method && (await rig.cell.store.operations.open()).length > 0;
      if (isUnderWay) backup ??= await backupOf(rig);
      return rig.chain.endpoint.request(asked);
    }
    await rig.reopen({ endpoints: [{ name: "chain", request }], ...changes });
    return { output: outputOf(await act()), backup };
  }

  it("ends a job that had signed nothing in the backup, and was paid for after it", async () => {
    const { backup } = await backupDuring("eth_getTransactionCount", () => fund("0.004 ETH", "unsigned"));
    const [sent, { value }] = [await rig.sentByOperator(), await budgetUse(rig.cell)];

    assert.deepEqual((await restart(rig, backup)).jobs, ["unsigned"]);
    await confirm(rig);
    await rig.catalog.resume();
    assertRefusal(await fund("0.004 ETH", "unsigned"), "execution", /may have been done since/);
    assert.deepEqual([await rig.sentByOperator(), (await budgetUse(rig.cell)).value], [sent, value]);
  });

  it("finishes from its receipt a job whose transaction the backup has", async () => {
    const { backup, output } = await backupDuring("eth_sendRawTransaction", () => fund("0.005 ETH", "signed"));
    const [sent, { value }] = [await rig.sentByOperator(), await budgetUse(rig.cell)];

    assert.deepEqual((await restart(rig, backup)).jobs, []);
    assert.equal(outputOf(await fund("0.005 ETH", "signed")).txHash, output.txHash);
    assert.deepEqual([await rig.sentByOperator(), (await budgetUse(rig.cell)).value], [sent, value]);
    await confirm(rig);
  });

  it("sends no later stage of a job that was under way", async () => {
    const twice = {
      ...rig.catalog.find("tender_fund"),
      name: "fund_twice",
      *flow(terms, acting) {
        const { value: stage } = rig.catalog.find("tender_fund").flow(terms, acting).next();
        for (const label of ["first", "second"]) yield { ...stage, calls: { [label]: Object.values(stage.calls)[0] } };
      },
      conclude: async (_, { jobId, txHash, operationId }) => ({ escrowWei: 0n, jobId, txHash, operationId }),
    };
    const features = [...FEATURES, { capabilities: [twice] }];
    const act = () => rig.invoke("fund_twice", { tokenId, amountWei: "0.006 ETH", jobId: "twice" });
    const { backup } = await backupDuring("eth_sendRawTransaction", act, { features });
    const sent = await rig.sentByOperator();

    await restart(rig, backup, { features });
    assertRefusal(await act(), "execution", /second is not sent, since it may have been already/);
    assert.equal(await rig.sentByOperator(), sent);
    await confirm(rig);
  });

  it("holds every payment if a transaction that it does not know was still pending", async () => {
    const backup = await backupOf(rig);
    await rig.chain.rpc("evm_setAutomine", false);
    const nonce = await rig.sentByOperator();
    const fees = { gas: 21_000n, maxFeePerGas: 10n ** 11n, maxPriorityFeePerGas: 1n };
    const signed = await rig.keys.operator.signTransaction({ to: rig.rival.address, chainId: 31337, nonce, ...fees });
    await rig.chain.rpc("eth_sendRawTransaction", signed);
    await restart(rig, backup).finally(() => rig.chain.rpc("evm_setAutomine", true));
    await rig.chain.rpc("evm_mine");

    await confirm(rig);
    assertRefusal(await fund("0.007 ETH", "unknown"), "held", /was pending/, { passing: true });
    await restart(rig, backup);
    await confirm(rig);
  });

  it("does what is due before the owner has spoken", async () => {
    const setBalance = (address, ether) => rig.chain.rpc("hardhat_setBalance", address, numberToHex(parseEther(ether)));
    await restart(rig, await backupOf(rig));
    await setBalance(rig.keys.operator.address, "0.001");
    await tickOnce(rig.catalog, FEATURES);
    assert.ok((await rig.chain.reader.balance(rig.keys.operator.address)) > parseEther("0.001"));
    for (const address of [rig.keys.operator.address, rig.address]) await setBalance(address, "10");
    await confirm(rig);
  });

  it("trusts no key, lease, hold, session or signed request that may have ended since", async () => {
    const before = rig.cell.store;
    const [kept, revoked] = [
      await apiKeys(before).create({ id: "kept" }),
      await apiKeys(before).create({ id: "gone" }),
    ];
    const lease = await rig.invoke("lease_request", {}, { caller: CALLERS.agent });
    await approve(rig, lease);
    const { holdId } = await rig.invoke("lease_request", { calls: 1 }, { caller: CALLERS.agent });
    const { token } = await passesOf(before, "session").issue();
    const backup = await backupOf(rig);

    const { keys, leases, holds } = await restart(rig, backup);
    const { store } = rig.cell;
    assert.deepEqual([keys, leases, holds.includes(holdId)], [["gone", "kept"], [lease.holdId], true]);
    assert.equal(await apiKeys(store).verify(kept), undefined);
    assert.equal(statusOf(await leasesOf(store).find(lease.holdId)), "revoked");
    assert.equal((await holdsOf(store).find(holdId)).status, "withdrawn");
    assert.equal(await passesOf(store, "session").find(token), undefined);

    const signed = (issuedAt) => ({ signer: rig.rival.address, nonce: zeroHash, issuedAt, expiresAt: issuedAt + 120 });
    await assert.rejects(consumeNonce(store, signed(unixNow() - 1), "granted"), /just restored/);
    await consumeNonce(store, signed(unixNow() + 61), "granted");

    assertRefusal(await rig.invoke("restore_confirm", { keys: ["other"] }), "input", /It has gone, kept\./);
    await confirm(rig, ["kept"]);
    assert.deepEqual(
      [(await apiKeys(store).verify(kept)).id, await apiKeys(store).verify(revoked)],
      ["kept", undefined],
    );
    assertRefusal(await rig.invoke("restore_confirm", {}), "input", /No restore of this cell's store waits/);
  });

  it("has a record that verifies and tells of the restore, which excuses no sealed entry that is lost", async () => {
    const seal = async () =>
      signSeal(rig.keys.guardian, await subjectOf(rig.cell), await rig.cell.store.journal.head());
    const earlier = await seal();
    const backup = await backupOf(rig);
    await rig.cell.store.journal.append("lost", {});
    const later = await seal();

    const { takenAt } = await restart(rig, backup);
    const { restores, sealedThrough } = await verifyRecord(await recordOf(rig.cell), { kept: earlier });
    assert.deepEqual(
      [sealedThrough, restores.at(-1).after, restores.at(-1).backupAt],
      Array(2).fill(earlier.seq).concat(takenAt),
    );
    await assert.rejects(verifyRecord(await recordOf(rig.cell), { kept: later }), {
      name: "RecordBroken",
      message: new RegExp(`covers\\. The record says that it was restored .* ends at entry ${earlier.seq}\\.$`),
    });
    await confirm(rig);
  });

  it("is from one moment, though its node wrote on while the backup was made", async () => {
    const { decisions } = rig.cell.store;
    const counted = await decisions.count();
    const node = new DatabaseSync(rig.cell.config.store);
    const onTable = () => node.exec(`insert or ignore into leases (cell, id) values ('${rig.address}', 'meanwhile')`);
    const backup = freshPath(rig, "foga");
    await backUp(backup, { ...optionsOf(rig), onTable });
    assert.equal(node.prepare("delete from leases where id = 'meanwhile'").run().changes, 1);
    node.close();

    await restart(rig, backup);
    assert.deepEqual(
      [await leasesOf(rig.cell.store).find("meanwhile"), await rig.cell.store.decisions.count()],
      [undefined, counted],
    );
    await confirm(rig);
  });

  describe("refuses", () => {
    let backup, store;
    before(async () => {
      backup = await backupOf(rig);
      ({ store } = rig.cell.config);
    });
    afterEach(() => editFile(rig.configPath, { store }));

    async function refusal(path, message, place = freshPath(rig, "sqlite")) {
      editFile(rig.configPath, { store: place });
      await assert.rejects(restore(path, optionsOf(rig)), { message });
      assert.equal(existsSync(place), place === store);
    }

    function changed(sql) {
      const path = freshPath(rig, "foga");
      writeFileSync(path, readFileSync(backup));
      const database = new DatabaseSync(path);
      database.exec(sql);
      database.close();
      return path;
    }

    it("to replace a backup or a store, or to drop a store's log", async () => {
      assert.equal(statSync(backup).mode & 0o777, 0o600);
      await assert.rejects(backUp(backup, optionsOf(rig)), { message: `${backup} cannot be made (EEXIST).` });
      await refusal(backup, `The store ${store} already has the cell ${rig.address}.`, store);

      const place = freshPath(rig, "sqlite");
      writeFileSync(`${place}-wal`, "");
      await refusal(backup, `${place}-wal is a part of an earlier store.`, place);
    });

    it("a backup that is changed, cut short, later, another cell's or none", async () => {
      await refusal(changed("delete from operations where seq = 1"), /its table operations is not as it was written/);
      await refusal(changed("update manifest set json = replace(json, 'backup/1', 'backup/2')"), /a later release/);
      await refusal(rig.configPath, /is not a backup of a cell/);
      await refusal(store, /is not a backup of a cell/);

      const cut = freshPath(rig, "foga");
      writeFileSync(cut, readFileSync(backup).subarray(0, 50_000));
      await refusal(cut, /or is damaged/);

      const other = await startCell({ on: rig });
      await refusal(await backupOf(other).finally(other.close), /is a backup of the cell 0x/);
    });

    it("to run on a backup as if it were a store", async () => {
      editFile(rig.configPath, { store: changed("") });
      await assert.rejects(openCell({ ...rig, features: FEATURES }), /names a backup as its store/);
    });
  });

  it("is made with the commands that the manual shows", async () => {
    const foga = scratchFoga();
    const run = async (...args) => {
      const { code, stdout, stderr } = await foga.run(["store", ...args, "monday.foga", "--cell", rig.configPath]);
      assert.equal(code, 0, stderr);
      return stdout;
    };
    assert.equal(JSON.parse(await run("backup", "--json")).cell, rig.address);
    editFile(rig.configPath, { store: freshPath(rig, "sqlite") });
    assert.match(await run("restore"), /^Restored [\d,]+ rows.*cell restore_confirm/ms);

    await rig.serveRpc();
    const { stdout } = await foga.run(["node", "preflight", "--no-executors", "--cell", rig.configPath]);
    assert.match(stdout, /It was restored, so the cell does only what is due/);

    const asked = await foga.run(["cell", "restore_confirm", "--json", "--cell", rig.configPath]);
    const key = { FOGA_OWNER_KEY: rig.privateKeys.owner };
    const approved = await foga.run(
      ["hold", "approve", JSON.parse(asked.stdout).holdId, "--cell", rig.configPath],
      key,
    );
    assert.equal(approved.code, 0, approved.stderr);
    await rig.reopen();
    outputOf(await fund("0.008 ETH", "confirmed"));
  });
});
