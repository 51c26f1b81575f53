import assert from "node:assert/strict";
import * as fc from "fast-check";
import { maxUint256, parseEther, sha256, zeroAddress } from "viem";
import { z } from "zod";
import { sum } from "../../core/amounts.ts";
import { cellActor } from "../../core/cell/actor.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { fetchContent, keepContent, readContent, uriFor } from "../../features/content/content.ts";
import { ledgerCsv } from "../../features/earnings/csv.ts";
import { entriesIn } from "../../features/earnings/entries.ts";
import { book, unbook } from "../../features/earnings/ledger.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { FEATURES } from "../../features/index.ts";
import { money, paying, resolveMoney } from "../../node/assets.ts";
import { write } from "../../node/capability.ts";
import { cellConfigSchema } from "../../node/config.ts";
import { assertRefusal, outputOf, REWARD, SKILL, startMarket } from "../gates/market.ts";
import { CALLERS } from "../support/cell.ts";
import { assertReverts } from "../support/chain.ts";
import { scratchFoga } from "../support/foga.ts";
import { send } from "../support/http.ts";

/** The least that a feature needs to pay in any asset: it funds a judged tender. */
const pay = write({
  name: "pay",
  visibility: "operator",
  input: z.strictObject({ amount: money, skill: z.string().default("errand") }),
  output: z.object({ tokenId: z.string() }),
  async plan({ amount: typed, skill }, { cell }) {
    const { asset, amount } = await resolveMoney(cell, typed);
    const terms = { asset: asset.address, amount, skill, settleBy: (await cell.chain.now()) + 86_400n };
    return { terms, effects: paying(asset.address, amount) };
  },
  flow: ({ asset, amount, skill, settleBy }, { cell, by }) =>
    postTender(by, cell.world, {
      task: { skill, packageHash: sha256("0x"), input: {} },
      acceptance: { judge: cell.address },
      reward: amount,
      token: asset === zeroAddress ? undefined : { address: asset },
      settleBy,
    }),
  conclude: async (_, { outcome }) => ({ tokenId: String(outcome.tokenId) }),
  preview: () => ({ tokenId: "0" }),
});

describe("a cell's money", () => {
  let rig;
  let usdc;
  let usdt;
  let liar;
  let serial = 0;
  const spend = (amount, options) => rig.invoke("pay", { amount, jobId: `pay-${++serial}` }, options);
  const report = async (input = {}) => outputOf(await rig.invoke("earnings_report", { by: "all", ...input }));
  const totalIn = async (name) => (await report()).totals.find((total) => total.name === name);
  const held = (token, holder) => token.read("balanceOf", [holder]);

  before(async () => {
    rig = await startMarket({ features: [...FEATURES, { capabilities: [pay] }] });
    const deploy = async (name) => {
      const token = await rig.chain.deployMock(name);
      for (const to of [rig.address, rig.demander.address]) await rig.rival.do(token.call("mint", [to, 100_000_000n]));
      return token;
    };
    [usdc, usdt, liar] = [await deploy("DollarToken"), await deploy("TetherToken"), await deploy("FalseToken")];
    await rig.setPolicy({
      tokens: {
        USDC: { address: usdc.address, perOperationValue: "4", dailyValue: "10" },
        USDT: { address: usdt.address, dailyValue: "500" },
        LIAR: { address: liar.address },
      },
    });
  });
  after(() => rig.close());

  describe("in tokens", () => {
    it("reads an amount by the file's name and the token's decimals, and never rounds", async () => {
      const amountOf = async (text) => (await resolveMoney(rig.cell, text)).amount;
      assert.deepEqual(await Promise.all(["2.5 USDC", " 2.500000000usdc ", "0.01 ETH", "7"].map(amountOf)), [
        2_500_000n,
        2_500_000n,
        parseEther("0.01"),
        7n,
      ]);
      await assert.rejects(amountOf("0.0000001 USDC"), { message: /cannot be paid, since USDC has 6 decimals/ });
      await assert.rejects(amountOf("2.5"), { message: /^2.5 is finer than one wei/ });
      // What all three tokens call themselves.
      await assert.rejects(amountOf("1 PLN"), { message: /knows no asset "PLN". It knows ETH, USDC, USDT, LIAR/ });
    });

    it("shows each token's terms in the cell's status", async () => {
      assert.equal(outputOf(await rig.invoke("cell_status", {})).policy.tokens.USDC.dailyValue, "10");
    });

    it("refuses a file in which a name could mean two things", () => {
      const faultOf = (tokens) => cellConfigSchema.shape.policy.safeParse({ tokens }).error?.issues[0].message;
      const [one, other] = [{ address: usdc.address }, { address: usdt.address }];
      assert.match(faultOf({ Eth: one }), /none like a unit of ether/);
      assert.match(faultOf({ USDC: one, usdc: other }), /one name or one address twice/);
      assert.match(faultOf({ A: one, B: one }), /one name or one address twice/);
      assert.match(faultOf({ A: { address: zeroAddress } }), /is not a token's address/);
    });

    it("moves no token until the owner has given it a cap, and takes no bare approval (ACC-19, F21)", async () => {
      assertRefusal(await spend("1 USDC"), "budget", /pay 0 USDC a day.*token_open --token USDC/, { passing: true });
      const operator = cellActor(rig.cell.sender.signer(rig.keys.operator), rig.address);
      const approve = usdc.call("approve", [rig.rival.address, maxUint256]);
      await assertReverts(operator.simulate({ approve }), "OperatorAssetSelector");

      const { dailyCap, symbol } = outputOf(await rig.invoke("token_open", { token: "usdc" }));
      assert.deepEqual([dailyCap, symbol], ["10000000", "PLN"]);
      assertRefusal(await rig.invoke("token_open", { token: "USDC" }), "input", /already allows 10 USDC a day/);
    });

    it("keeps each token to its own limits, also when acts come at once or the account's day turns", async () => {
      assertRefusal(await spend("4.000001 USDC"), "budget", /over the 4 USDC that one act may pay/);
      const runner = { ...CALLERS.admin, entrance: "runner" };
      assertRefusal(await spend("1 USDC", { caller: runner }), "budget", /may earn, but not spend/);

      const answers = await Promise.all([spend("4 USDC"), spend("4 USDC"), spend("4 USDC")]);
      assert.deepEqual(answers.map(({ gate }) => gate).sort(), ["budget", undefined, undefined]);
      assert.equal(await held(usdc, rig.address), 92_000_000n);

      await rig.chain.mineAt((await rig.chain.now()) + 86_400n);
      outputOf(await rig.invoke("aid_heartbeat", {}));
      assertRefusal(await spend("3 USDC"), "budget", /8 USDC is spent and 0 USDC reserved/, { passing: true });
    });

    it("pays twice in a token that answers nothing, and leaves no allowance (F19)", async () => {
      outputOf(await rig.invoke("token_open", { token: "USDT" }));
      assertRefusal(await spend("101 USDT"), "budget", /holds 100 USDT, and this pays 101/, { passing: true });
      for (const amount of ["1.5 USDT", "2 USDT"]) outputOf(await spend(amount));
      assert.equal(await held(usdt, rig.address), 96_500_000n);
      assert.equal(await usdt.read("allowance", [rig.address, rig.token.address]), 0n);
    });
  });

  describe("in the books", () => {
    const accept = ({ id }) => rig.judge.do(rig.token.call("acceptFulfillment", [id, 1n]));

    it("shows a skill's income beside the gas of earning it, and all gas as the receipts have it", async () => {
      const { txHash } = outputOf(await rig.invoke("tender_submit", (await rig.post()).submission));
      const { rows } = await report();
      const row = rows.find(({ skill, name }) => skill === SKILL && name === "ETH");
      assert.deepEqual([row.income, BigInt(row.net)], [String(REWARD), REWARD - BigInt(row.gas)]);

      const feeOf = async (hash) => {
        const { gasUsed, effectiveGasPrice } = await rig.chain.reader.receipt(hash);
        return gasUsed * effectiveGasPrice;
      };
      const operations = await rig.cell.store.operations.list();
      const minting = operations.filter(({ capability }) => capability === "skill_mint").map(({ mined }) => mined.hash);
      assert.equal(BigInt(row.gas), sum(await Promise.all([txHash, ...minting].map(feeOf))));
      const fees = await Promise.all(operations.map(({ mined }) => feeOf(mined.hash)));
      assert.equal(BigInt((await totalIn("ETH")).gas), sum(fees));
    });

    it("counts a reward that a blocklist holds back as earned and owed, once (F20)", async () => {
      const tender = await rig.post({ isJudged: true, token: { address: usdc.address }, reward: 5_000_000n });
      await rig.submitByHand(tender);
      await rig.rival.do(usdc.call("setBlocked", [rig.address, true]));
      await accept(tender);
      const usdcNow = async () => {
        const { held, owed } = (await report()).balances.find(({ name }) => name === "USDC");
        return [(await totalIn("USDC")).income, held, owed];
      };
      assert.deepEqual(await usdcNow(), ["5000000", "92000000", "5000000"]);

      await rig.rival.do(usdc.call("setBlocked", [rig.address, false]));
      outputOf(await rig.invoke("credit_withdraw", { tokenId: tender.tokenId }));
      assert.deepEqual(await usdcNow(), ["5000000", "97000000", "0"]);
    });

    it("takes back what a reorganization undid", async () => {
      const tender = await rig.post({ isJudged: true });
      await rig.submitByHand(tender);
      const snapshot = await rig.chain.rpc("evm_snapshot");
      await accept(tender);
      assert.equal((await totalIn("ETH")).income, String(2n * REWARD));

      await rig.chain.rpc("evm_revert", snapshot);
      await rig.chain.rpc("hardhat_mine", "0x2");
      assert.equal((await totalIn("ETH")).income, String(REWARD));
    });

    it("keeps totals that agree with the entries, whatever is booked again or taken out", async () => {
      const { db } = rig.cell.store;
      const subjects = ["a", "b", "c"];
      const subject = fc.constantFrom(...subjects);
      const at = fc.constantFrom(86_399_999, 86_400_000, 86_400_001);
      const entry = fc.record({ subject, at, position: fc.nat(1), amount: fc.bigInt(0n, 2n ** 200n).map(String) });
      const step = fc.oneof(entry, entry, fc.record({ subject }), fc.constant("report"));
      const fixed = { account: rig.address, source: "test", kind: "income", asset: usdc.address, block: 1 };
      const period = { from: "1970-01-02", to: "1970-01-02" };

      async function compare() {
        const incomes = (await report(period)).totals.map(({ income }) => BigInt(income));
        const amounts = (await entriesIn(rig.cell, period).execute()).map(({ amount }) => BigInt(amount));
        assert.deepEqual(incomes, amounts.length > 0 ? [sum(amounts)] : []);
      }
      const property = fc.asyncProperty(fc.array(step, { minLength: 8 }), async (steps) => {
        for (const each of [...steps, "report"]) {
          if (each === "report") await compare();
          else await (each.amount ? book(db, { ...fixed, ...each }) : unbook(db, { source: "test", ...each }));
        }
      });
      await fc.assert(property, { seed: 402, numRuns: 15 });
      for (const subject of subjects) await unbook(db, { source: "test", subject });
    });

    it("sets a refund against its spend", async () => {
      const id = BigInt(outputOf(await spend("3 USDT")).tokenId);
      await cellActor(rig.cell.sender.signer(rig.keys.owner), rig.address).send("reclaim", {
        cancel: rig.token.call("cancelTask", [id]),
        reclaim: rig.token.call("reclaimEscrow", [id]),
      });
      const { spend: spent, refund, net } = await totalIn("USDT");
      assert.deepEqual([spent, refund, net], ["6500000", "3000000", "-3500000"]);
    });

    it("divides by the day of the block, and is the operator's alone", async () => {
      const days = (await report({ by: "day" })).rows.filter(({ name }) => name === "USDC").map(({ period }) => period);
      assert.equal(days.length, 2);
      const { spend, income } = (await report({ from: days[0], to: days[0] })).totals.find(
        ({ name }) => name === "USDC",
      );
      assert.deepEqual([spend, income], ["8000000", "0"]);

      assertRefusal(await rig.invoke("earnings_report", { from: "2026-02-30" }), "input", /must be a day such as/);
      assert.equal((await rig.invoke("earnings_report", {}, { caller: CALLERS.agent })).gate, "permission");
    });

    it("writes a skill's name into CSV as text, whatever it is", async () => {
      outputOf(await rig.invoke("pay", { amount: "1 USDT", skill: '=1+1;"x",\n@y' }));
      await report();
      const line = (await ledgerCsv(rig.cell, {})).split("\n").find((line) => line.includes('"spend",1,'));
      assert.ok(line.includes(`,1,"USDT","${usdt.address}","'=1+1;""x"", @y","tender `), line);
    });

    it("prints a table and writes the CSV from the command line", async () => {
      await rig.serveRpc();
      const { code, stdout, stderr } = await scratchFoga().run([
        "cell",
        "earnings",
        "--cell",
        rig.configPath,
        "--by",
        "All",
        "--csv",
        "books.csv",
      ]);
      assert.equal(code, 0, stderr);
      assert.match(stdout, /^total +USDC +5 +8 +- +- +-3 +-$/m);
      assert.match(stdout, /97 USDC, 95.5 USDT.*\nWrote books.csv/);
    });
  });

  describe("when its owner withdraws", () => {
    it("sends ether past every budget and a full stop, and books it as no loss", async () => {
      outputOf(await rig.invoke("guardian_suspend", { reason: "drill", restrictions: ["fullStop"] }));
      const before = await rig.balance();
      const { to } = outputOf(await rig.invoke("withdraw", { amount: "0.6 ETH" }));
      assert.deepEqual([to, before - (await rig.balance())], [rig.keys.owner.address, parseEther("0.6")]);
      outputOf(await rig.invoke("guardian_resume", { reason: "over" }));

      const { withdrawal, spend: spent } = await totalIn("ETH");
      assert.deepEqual([withdrawal, spent], [String(parseEther("0.6")), "0"]);
      outputOf(await spend("0.001 ETH"));
    });

    it("takes the amount as it is typed on the command line", async () => {
      const withdraw = ["cell", "withdraw", "--cell", rig.configPath, "--amount", "0.01 ETH"];
      const { code, stdout, stderr } = await scratchFoga().run([...withdraw, "--mode", "simulate", "--json"]);
      assert.equal(code, 0, stderr);
      assert.equal(JSON.parse(stdout).output.amount, String(parseEther("0.01")));
    });

    it("sends all of a token that answers nothing (F19)", async () => {
      assert.equal(outputOf(await rig.invoke("withdraw", { amount: "all usdt" })).sent, "95.5 USDT");
      assert.equal(await held(usdt, rig.keys.owner.address), 95_500_000n);
    });

    it("refuses a token that answers false, more than there is, and any caller but the owner (F19)", async () => {
      const withdraw = (amount) => rig.invoke("withdraw", { amount });
      assertRefusal(await withdraw("all LIAR"), "wallet", /SafeERC20FailedOperation/);
      assertRefusal(await withdraw("98 USDC"), "input", /The cell holds 97 USDC/);

      const caller = { ...CALLERS.agent, visibility: "operator" };
      assert.equal((await rig.invoke("withdraw", { amount: "1 USDC" }, { caller })).gate, "permission");
    });
  });

  describe("and its content", () => {
    const page = (mark) => Buffer.from(`<script>${mark}</script>`.padEnd(4000));
    let server;
    after(() => server?.close());

    it("goes inside its URI when it is small, and otherwise needs a place to be served", async () => {
      const small = Buffer.from("small");
      const [uri, hash] = [await uriFor(rig.cell, small), sha256(small)];
      assert.equal(Buffer.from(await fetchContent(rig.cell, uri, hash)).toString(), "small");
      await assert.rejects(uriFor(rig.cell, page(1)), { message: /has no URL to serve them at/ });
    });

    it("is served as an inert download, unless it is private", async () => {
      server = await serveEntrances(rig.catalog, { listen: "127.0.0.1:0" });
      const [uri, hash] = [await uriFor(rig.cell, page(1)), await keepContent(rig.cell, page(1))];
      assert.deepEqual([uri, hash], [`${server.url}/content/${hash}`, sha256(page(1))]);

      const { body, headers } = await send(server.url, `/content/${hash}`);
      assert.deepEqual(
        [body, headers["content-type"], headers["content-disposition"], headers["x-content-type-options"]],
        [page(1).toString(), "application/octet-stream", "attachment", "nosniff"],
      );
      const secret = await keepContent(rig.cell, page(2), { isPrivate: true });
      assert.equal((await send(server.url, `/content/${secret}`)).status, 404);
    });

    it("is fetched over loopback on a development chain, and only if it has its hash", async () => {
      const hash = sha256(page(1));
      const other = { ...rig.cell, store: { ...rig.cell.store, name: "another cell" } };
      assert.deepEqual(Buffer.from(await fetchContent(other, `${server.url}/content/${hash}`, hash)), page(1));
      await assert.rejects(fetchContent(other, `${server.url}/content/${hash}`, sha256("0x")), {
        name: "WrongContent",
      });
    });

    it("makes room by dropping only what has had its time", async () => {
      const { config, store } = rig.cell;
      const cell = {
        store: { ...store, name: "small" },
        config: { runtime: { http: { ...config.runtime.http, maxContentBytes: 8000 } } },
      };
      const past = { until: new Date(1) };
      const [expired, kept] = [await keepContent(cell, page(3), past), await keepContent(cell, page(4))];
      await keepContent(cell, page(4), past);
      await keepContent(cell, page(5));
      await assert.rejects(keepContent(cell, page(6)), { message: /at most 8000 bytes .* no room for 4000 more/ });
      assert.deepEqual(
        [await readContent(cell.store, expired), (await readContent(cell.store, kept)).length],
        [undefined, 4000],
      );
    });

    it("is not fetched from this machine by a cell on a public chain", async () => {
      const hash = sha256(page(1));
      const { name, request } = rig.chain.endpoint;
      const hidden = (call) => (call.method === "hardhat_metadata" ? Promise.resolve(null) : request(call));
      await rig.reopen({ endpoints: [{ name, request: hidden }] });
      await assert.rejects(rig.cell.fetcher.bytes(`${server.url}/content/${hash}`), {
        message: "127.0.0.1 is a private or local address.",
      });
    });
  });
});
