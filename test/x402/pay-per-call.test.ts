import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { ExactEvmScheme } from "@x402/evm/exact/client";
import { decodePaymentResponseHeader, wrapFetchWithPayment, x402Client } from "@x402/fetch";
import { bytesToHex, numberToHex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { cellActor } from "../../core/cell/actor.ts";
import { registerSignedSpend, signAsOperator } from "../../core/cell/signatures.ts";
import { filesOf } from "../../core/packages/files.ts";
import { writeFolder } from "../../core/packages/folder.ts";
import { tokenBook } from "../../features/budget/books.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { FEATURES } from "../../features/index.ts";
import { countRuns } from "../../features/skills/runs.ts";
import { admitSale } from "../../features/x402/admission.ts";
import { paymentWatcher } from "../../features/x402/books.ts";
import { paymentRows, timeNow } from "../../features/x402/payments.ts";
import { formOf, transferOf } from "../../features/x402/token.ts";
import { readPayment } from "../../features/x402/wire.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { cellConfigSchema } from "../../node/config.ts";
import { isConcerned } from "../../node/watchers/concerns.ts";
import { template } from "../../tasks/skill/templates.ts";
import { assertDry } from "../gates/dry-runs.ts";
import { assertRefusal, outputOf, ROOMY } from "../gates/market.ts";
import { grant, rule } from "../governance/support.ts";
import { CALLERS, startCell } from "../support/cell.ts";
import { assertReverts } from "../support/chain.ts";
import { scratchFoga } from "../support/foga.ts";
import { until } from "../support/waiting.ts";
import { startFacilitator, startShop } from "./stock.ts";

const PRICE = 50_000n;
const SKILL = "shout";
const CODE = `export default ({ text }) => {
  if (text === "fail") throw new Error("no voice");
  return { loud: text.toUpperCase() };
};`;

describe("paying for each call, by x402", () => {
  let rig;
  let usdc;
  let network;
  let node;
  let facilitator;
  let shop;
  let merchant;
  let anyone;

  const held = (holder) => usdc.read("balanceOf", [holder]);
  const books = async () => outputOf(await rig.invoke("earnings_report", { by: "all" })).rows;
  const booked = async (column) =>
    (await books()).filter(({ name }) => name === "USDC").reduce((sum, row) => sum + BigInt(row[column]), 0n);
  const sentByOperator = async () => Number(await rig.chain.rpc("eth_getTransactionCount", rig.keys.operator.address));

  async function restart(config) {
    await node?.close();
    await rig.reopen({ config });
    node = await serveEntrances(rig.catalog, { listen: "127.0.0.1:0" });
  }

  before(async () => {
    rig = await startCell({ config: { policy: { budget: ROOMY }, runtime: { http: { rateLimitPerMinute: 10_000 } } } });
    const { chain, keys, cell } = rig;
    [, merchant, anyone] = chain.wallets;
    network = `eip155:${cell.chain.id}`;
    usdc = await chain.deployMock("AuthorizedToken");
    await anyone.do(usdc.call("mint", [cell.address, 100_000_000n]));
    await chain.rpc("hardhat_setBalance", keys.operator.address, numberToHex(parseEther("10")));

    const files = template(SKILL, "code");
    const { "x-foga/output-schema": _, ...manifest } = JSON.parse(Buffer.from(files.get("manifest.json")));
    const own = filesOf({ "manifest.json": JSON.stringify(manifest), [manifest.entrypoint]: CODE });
    await writeFolder(join(cell.config.skills.dir, SKILL), new Map([...files, ...own]));
    outputOf(await rig.invoke("skill_mint", { skill: SKILL }));

    facilitator = await startFacilitator(chain, chain.wallets[3]);
    const routes = {
      "/weather": (context) => context.json({ sky: "clear" }),
      "/echo": async (context) => context.json(await context.req.json()),
      "/broken": (context) => context.text("out of order", 500),
    };
    const sold = { asset: usdc.address, amount: String(PRICE), routes };
    shop = await startShop({ facilitator, network, payTo: merchant.address, ...sold });

    const USDC = { address: usdc.address, minReward: "0.5", perOperationValue: "0.1", dailyValue: "1" };
    await restart({ policy: { tokens: { USDC }, x402: { prices: { [SKILL]: " 0.05 usdc" } } } });
  });

  after(async () => {
    await node.close();
    shop.close();
    facilitator.close();
    await rig.close();
  });

  describe("selling", () => {
    const post = (text, headers, send = fetch) =>
      send(`${node.url}/x402/${SKILL}`, {
        method: "POST",
        headers: { "content-type": "application/json", ...headers },
        body: JSON.stringify({ text }),
      });

    /** A stranger with a key and some tokens, but no ether. */
    async function newBuyer(funds = 10n * PRICE) {
      const key = privateKeyToAccount(generatePrivateKey());
      await anyone.do(usdc.call("mint", [key.address, funds]));
      const client = new x402Client().register(network, new ExactEvmScheme(key));
      client.setSpendControls({ allowedAssets: true });

      /** A payment signed by hand, and its header. */
      async function sign(changes = {}, signer = key, offer = {}) {
        const validBefore = (await rig.chain.now()) + 600n;
        const nonce = bytesToHex(randomBytes(32));
        const terms = { from: key.address, to: rig.cell.address, value: PRICE, validAfter: 0n, validBefore, nonce };
        const message = { ...terms, ...changes };
        const signature = await signer.signTypedData({ ...(await formOf(usdc.reader, usdc.address)), message });
        const [accepted] = (await (await fetch(`${node.url}/x402/${SKILL}`)).json()).accepts;
        const payload = { authorization: message, signature };
        const text = JSON.stringify({ x402Version: 2, accepted: { ...accepted, ...offer }, payload }, (_, member) =>
          typeof member === "bigint" ? String(member) : member,
        );
        const call = transferOf(usdc.reader, usdc.address, message, signature);
        return { message, call, headers: { "payment-signature": btoa(text) } };
      }
      const paying = wrapFetchWithPayment(fetch, client);
      return {
        key,
        sign,
        buy: (text, headers) => post(text, headers, paying),
        paid: async () => funds - (await held(key.address)),
      };
    }

    async function assertDemand(response, reason) {
      const body = await response.json();
      assert.equal(response.status, 402, JSON.stringify(body));
      assert.match(body.error, reason);
    }

    async function reportOf(response) {
      const body = await response.json();
      assert.equal(response.status, 200, JSON.stringify(body));
      return body.output.report;
    }

    it("sells nothing until the owner opens the group", async () => {
      assert.equal((await post("hello")).status, 404);
      outputOf(await rig.invoke("group_open", { group: ["x402"] }));
      await assertDemand(await post("hello"), /needs a payment/);
    });

    it("names its token floors and prices on its card and in an A2A quote", async () => {
      const tokens = [{ name: "USDC", address: usdc.address, minReward: "0.5" }];
      const perCall = [{ skill: SKILL, price: "0.05 usdc", path: `/x402/${SKILL}` }];
      const { work } = outputOf(await rig.invoke("cell_manifest", {}));
      assert.deepEqual([work.tokens, work.perCall], [tokens, perCall]);

      const message = { messageId: "m", role: "user", parts: [{ kind: "data", data: { foga: { mode: "quote" } } }] };
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "message/send", params: { message } });
      const headers = { "content-type": "application/json" };
      const { result } = await (await fetch(`${node.url}/a2a`, { method: "POST", headers, body })).json();
      const { terms } = result.artifacts[0].parts.find((part) => part.data).data.foga.quote;
      assert.deepEqual([terms.tokens, terms.perCall], [tokens, perCall]);
    });

    it("sells a run to the official client, settles it itself, and books it", async () => {
      const buyer = await newBuyer();
      const response = await buyer.buy("hello");
      assert.deepEqual(await reportOf(response), { loud: "HELLO" });

      const { transaction, payer } = decodePaymentResponseHeader(response.headers.get("payment-response"));
      assert.equal(payer, buyer.key.address);
      assert.equal((await rig.chain.reader.receipt(transaction)).from, rig.keys.operator.address.toLowerCase());
      assert.equal(await buyer.paid(), PRICE);
      const row = (await books()).find(({ name }) => name === "USDC");
      assert.deepEqual([row.skill, row.income], [SKILL, String(PRICE)]);

      await reportOf(await buyer.buy("hello"));
      assert.equal(await buyer.paid(), 2n * PRICE, "an answered request that is made again is another sale");
    });

    it("charges one payment once, at the same time and after a restart, and for one request only", async () => {
      const buyer = await newBuyer();
      const { headers } = await buyer.sign();
      const runs = await countRuns(rig.cell.store);
      for (const response of await Promise.all([1, 2, 3].map(() => post("once", headers)))) await reportOf(response);
      await restart();

      assert.deepEqual(await reportOf(await post("once", headers)), { loud: "ONCE" });
      await assertDemand(await post("twice", headers), /made for another request/);
      assert.deepEqual([await buyer.paid(), await countRuns(rig.cell.store)], [PRICE, runs + 1]);
    });

    it("charges once for a request that the client signs anew under one idempotency key", async () => {
      const buyer = await newBuyer();
      for (const _ of [1, 2]) await reportOf(await buyer.buy("keyed", { "idempotency-key": "k-1" }));
      assert.equal(await buyer.paid(), PRICE);
    });

    it("holds the answer until the payment is mined, and keeps it for a client that gave up", async () => {
      const buyer = await newBuyer();
      const { headers } = await buyer.sign();
      const leaving = new AbortController();
      await rig.chain.rpc("evm_setAutomine", false);
      try {
        const first = post("late", headers, (url, init) => fetch(url, { ...init, signal: leaving.signal }));
        await until(async () => (await rig.cell.store.operations.open()).some(({ status }) => status === "sent"));
        leaving.abort();
        await assert.rejects(first, { name: "AbortError" });
      } finally {
        await rig.chain.rpc("evm_setAutomine", true);
        await rig.chain.rpc("evm_mine");
      }
      await rig.catalog.idle();
      await restart();
      assert.deepEqual(await reportOf(await buyer.buy("late")), { loud: "LATE" });
      assert.equal(await buyer.paid(), PRICE);
    });

    it("does not charge for a failed run, and soon runs no more for that payer", async () => {
      const buyer = await newBuyer();
      for (let run = 0; run < 10; run++) {
        const response = await buyer.buy("fail");
        assert.equal(response.status, 422);
        assert.match((await response.json()).reason, /no voice/);
      }
      assert.equal((await buyer.buy("fail")).status, 429);
      assert.equal(await buyer.paid(), 0n);

      const { id } = await paymentRows(rig.cell.store)
        .select("id")
        .where("payer", "=", buyer.key.address)
        .executeTakeFirst();
      assertRefusal(await rig.invoke("x402_collect", { sale: id }), "input", /no answer, so it is not charged/);
    });

    it("refuses an input that the skill rules out before anything is signed", async () => {
      const response = await post(7);
      assert.equal(response.status, 400);
      assert.match((await response.json()).reason, /does not fit the schema/);
    });

    it("stores, runs and sends nothing for a payment that is forged, unfunded or not as asked", async () => {
      const [buyer, pauper] = [await newBuyer(), await newBuyer(PRICE - 1n)];
      const now = await rig.chain.now();
      const used = await buyer.sign();
      await anyone.do(used.call);
      const state = async () => [
        await countRuns(rig.cell.store),
        await sentByOperator(),
        await rig.cell.store.decisions.count(),
        (await paymentRows(rig.cell.store).select("id").execute()).length,
      ];
      const before = await state();

      for (const [{ headers }, reason] of [
        [await buyer.sign({}, pauper.key), /token refuses/],
        [await pauper.sign(), /token refuses/],
        [used, /token refuses/],
        [await buyer.sign({ value: PRICE - 1n }), /must be 50000 to/],
        [await buyer.sign({ to: anyone.address }), /must be 50000 to/],
        [await buyer.sign({}, buyer.key, { network: "eip155:1" }), /must be in 0x/],
        [await buyer.sign({}, buyer.key, { asset: anyone.address }), /must be in 0x/],
        [await buyer.sign({ validBefore: now + 5n }), /stay valid for 30 to 3600/],
        [await buyer.sign({ validBefore: now + 86_400n }), /stay valid for 30 to 3600/],
        [{ headers: { "payment-signature": "%%" } }, /not JSON in base64/],
        [{ headers: { "payment-signature": btoa('{"x402Version":1}') } }, /x402Version: must be 2/],
      ]) {
        await assertDemand(await post("free", headers), reason);
      }
      assert.deepEqual(await state(), before);
    });

    it("runs nothing while it could not afford to collect", async () => {
      const runs = await countRuns(rig.cell.store);
      for (const [dailyGasWei, reason] of [
        ["1", /dailyGasWei allows in 24 hours/],
        ["100 ETH", /The operator holds/],
      ]) {
        await restart({ policy: { budget: { dailyGasWei } } });
        const response = await (await newBuyer()).buy("dear");
        assert.equal(response.status, 503);
        assert.match((await response.json()).reason, reason);
      }
      assert.equal(await countRuns(rig.cell.store), runs);
      await restart({ policy: { budget: ROOMY } });
    });

    describe("through a facilitator", () => {
      before(() => restart({ policy: { x402: { facilitator: facilitator.url } } }));
      afterEach(() => (facilitator.answer = undefined));
      const lie = () => (facilitator.answer = { success: true, transaction: `0x${"1".repeat(64)}`, network });

      it("spends no gas", async () => {
        const [buyer, sent] = [await newBuyer(), await sentByOperator()];
        assert.deepEqual(await reportOf(await buyer.buy("eased")), { loud: "EASED" });
        assert.deepEqual([await buyer.paid(), await sentByOperator()], [PRICE, sent]);
      });

      it("believes the chain and not the facilitator, whoever sends the payment", async () => {
        const buyer = await newBuyer();
        const { headers, call } = await buyer.sign();
        lie();
        const response = await post("trust", headers);
        assert.deepEqual([response.status, (await response.json()).gate], [503, "pending"]);

        await anyone.do(call);
        assert.deepEqual(await reportOf(await post("trust", headers)), { loud: "TRUST" });
        await rig.catalog.resume();
      });

      it("does not take another transfer under the same nonce for the payment", async () => {
        const buyer = await newBuyer();
        const { headers, message } = await buyer.sign();
        facilitator.answer = { success: false, errorReason: "busy", transaction: "", network };
        await assertDemand(await post("swap", headers), /facilitator refuses this payment: "busy"/);

        await anyone.do((await buyer.sign({ nonce: message.nonce, value: 1n })).call);
        await assertDemand(await post("swap", headers), /came to nothing/);
      });
    });

    it("takes a sale out of the books when a reorganization undoes it", async () => {
      const [buyer, income] = [await newBuyer(), await booked("income")];
      const snapshot = await rig.chain.rpc("evm_snapshot");
      await reportOf(await buyer.buy("undone"));
      assert.equal(await booked("income"), income + PRICE);

      await rig.chain.rpc("evm_revert", snapshot);
      for (let block = 0; block < 66; block++) await rig.chain.rpc("evm_mine");
      assert.equal(await booked("income"), income);
    });

    it("admits only buyers who pay, once a hundred runs of the hour are unpaid", async () => {
      const [regular, stranger] = [await newBuyer(), await newBuyer()];
      await reportOf(await regular.buy("first"));
      const crowd = async (serial) => {
        const authorization = { from: `0x${serial}`, validBefore: 2n ** 40n };
        await admitSale(
          rig.cell.store,
          { id: `crowd:${serial}`, side: "sale", request: `0x${serial}`, authorization },
          false,
        );
        await crowd(serial + 1);
      };
      await assert.rejects(crowd(0), /Too many runs of the last hour are unpaid/);

      assert.equal((await stranger.buy("hello")).status, 429);
      await reportOf(await regular.buy("second"));
      await rig.cell.store.db.deleteFrom("x402_payments").where("id", "like", "crowd:%").execute();
    });

    // Last, since it moves the chain ahead of the official client's clock.
    describe("once a payment is public", () => {
      it("gives an answer to nobody who has only read its payment off the chain", async () => {
        const from = (address, { headers }, more) => post("mine", { ...headers, ...more, "x-forwarded-for": address });
        const { sign } = await newBuyer();
        const brief = { validBefore: (await timeNow(rig.cell.chain)) + 200n };
        const [plain, keyed, key] = [await sign(brief), await sign(brief), { "idempotency-key": "k-2" }];
        await reportOf(await from("192.0.2.1", plain));
        await reportOf(await from("192.0.2.1", keyed, key));

        assert.equal((await from("192.0.2.2", plain)).status, 409);
        await reportOf(await from("192.0.2.1", plain));
        await rig.chain.mineAt(keyed.message.validBefore);
        assert.equal((await from("192.0.2.1", plain)).status, 409);
        await reportOf(await from("192.0.2.2", keyed, key));
      });
    });

    it("refuses a price of nothing, or in a token that the file does not name", () => {
      const { policy } = cellConfigSchema.shape;
      const tokens = { USDC: { address: usdc.address } };
      const issueOf = (price) => policy.safeParse({ tokens, x402: { prices: { a: price } } }).error.issues[0].message;
      assert.match(issueOf("0.00 USDC"), /more than zero/);
      assert.match(issueOf("0.01 ETH"), /tokens that policy.tokens names/);
    });
  });

  describe("buying", () => {
    const buy = (path, input, options) =>
      rig.invoke("x402_buy", { url: shop.url + path, maxPrice: "0.05 USDC", ...input }, options);
    const inBudget = async () => {
      const { spent, reserved } = await tokenBook(rig.cell.store, usdc.address);
      return spent + reserved;
    };

    it("tells a price, and names each step that the owner has yet to take", async () => {
      const { offers } = outputOf(await rig.invoke("x402_quote", { url: `${shop.url}/weather` }));
      assert.deepEqual([offers[0].price, offers[0].payTo], ["0.05 USDC", merchant.address]);

      assertRefusal(await buy("/weather"), "input", /foga cell x402_allow --token USDC/);
      await assertDry(rig, "x402_allow", { token: "usdc" });
      outputOf(await rig.invoke("x402_allow", { token: "usdc" }));
      assertRefusal(await buy("/weather"), "budget", /token_open --token USDC/, { passing: true });
      outputOf(await rig.invoke("token_open", { token: "USDC" }));
    });

    it("buys from a stock server, books it, and pays nothing for a repeat", async () => {
      await assertDry(rig, "x402_buy", { url: `${shop.url}/weather`, maxPrice: "0.05 USDC" });
      const bought = outputOf(await buy("/weather"));
      assert.deepEqual([bought.body, bought.price], ['{"sky":"clear"}', "0.05 USDC"]);
      assert.equal((await rig.chain.reader.receipt(bought.paidIn)).status, "success");
      assert.deepEqual(outputOf(await buy("/weather")), bought);
      assert.deepEqual([await held(merchant.address), await booked("spend"), await inBudget()], [PRICE, PRICE, PRICE]);
    });

    it("sends the same payment again after an outage and a restart", async () => {
      const request = ["/echo", { body: { word: "é" } }];
      shop.payments = [];
      shop.isDown = true;
      assertRefusal(await buy(...request), "pending", /answered 503/, { passing: true });
      shop.isDown = false;
      await restart();

      assert.equal(outputOf(await buy(...request)).body, '{"word":"é"}');
      assert.deepEqual([shop.payments.length, new Set(shop.payments).size], [2, 1]);
      assert.equal(await held(merchant.address), 2n * PRICE);
    });

    it("presents a payment once when a running node takes up the same job", async () => {
      const other = createCatalog(rig.cell, FEATURES);
      const opening = Promise.withResolvers();
      Object.assign(shop, { payments: [], opens: opening.promise });
      const bought = buy("/weather", { jobId: "shared" });
      await until(() => shop.payments.length > 0);
      await other.resume();
      await buy("/weather", { jobId: "shared" }, { patienceMs: 300 });
      opening.resolve();

      assert.equal(outputOf(await bought).body, '{"sky":"clear"}');
      await other.idle();
      assert.equal(shop.payments.length, 1);
    });

    it("tells no host anything outside its lease or before its witness has approved, and then buys", async () => {
      const caller = { ...CALLERS.agent, visibility: "operator" };
      await grant(rig, { holder: caller.id, hosts: ["127.0.0.1"], witness: "human" });
      const elsewhere = { url: `${shop.url.replace("127.0.0.1", "localhost")}/weather` };
      assertRefusal(await buy("", elsewhere, { caller }), "lease", /does not cover the host localhost/);

      const requests = shop.requests;
      for (const mode of ["simulate", "act"]) {
        assertRefusal(await buy("/weather?at=home", {}, { caller, mode }), "witness", /Ask by x402_quote first/);
      }
      const quoting = await rig.invoke("x402_quote", { url: `${shop.url}/weather?at=home` }, { caller });
      assert.deepEqual([quoting.gate, shop.requests], ["held", requests]);
      outputOf(await rule(rig, "approve", quoting));

      const before = await held(merchant.address);
      const { gate, holdId, jobId } = await buy("/weather?at=home", { jobId: "held" }, { caller });
      assert.deepEqual([gate, jobId, await held(merchant.address)], ["held", "held", before]);
      outputOf(await rule(rig, "approve", { holdId }));
      assert.equal(outputOf(await buy("/weather?at=home", { jobId }, { caller })).body, '{"sky":"clear"}');
      assert.equal(await held(merchant.address), before + PRICE);
    });

    it("buys from the command line", async () => {
      await rig.serveRpc();
      const args = ["cell", "x402_buy", "--cell", rig.configPath, "--url", `${shop.url}/echo`, "--body", '{"a":1}'];
      const keys = { FOGA_OPERATOR_KEY: rig.privateKeys.operator };
      const { code, stdout, stderr } = await scratchFoga().run([...args, "--max-price", "0.05 USDC", "--json"], keys);
      assert.equal(code, 0, stdout + stderr);
      assert.equal(JSON.parse(stdout).output.body, '{"a":1}');
    });

    it("buys from a cell, which settles the account's signature itself", async () => {
      await restart({ policy: { x402: { facilitator: undefined } } });
      const { body } = outputOf(await buy("", { url: `${node.url}/x402/${SKILL}`, body: { text: "kin" } }));
      assert.deepEqual(JSON.parse(body).output.report, { loud: "KIN" });
    });

    it("signs nothing above maxPrice, for another chain, for what is free, or for a mere caller", async () => {
      const sent = await sentByOperator();
      assertRefusal(
        await buy("/weather", { maxPrice: "0.049 USDC" }),
        "input",
        /asks 0.05 USDC, and maxPrice is 0.049/,
      );
      assertRefusal(await buy("/elsewhere"), "input", /takes no ERC-3009 payment in USDC on chain 31337/);
      assertRefusal(await buy("/free"), "input", /answered 200: "gratis". It asks for no payment/);
      assertRefusal(await buy("/weather", { maxPrice: "1 ETH" }), "input", /cannot move ether/);
      assertRefusal(await buy("/echo", {}, { caller: CALLERS.agent }), "permission", /operator visibility/);
      assert.equal(await sentByOperator(), sent);
    });

    it("fails on chain for a transfer that the operator signs above the cap (ACC-24)", async () => {
      const { cell, keys } = rig;
      const operator = cellActor(cell.sender.signer(keys.operator), cell.address);
      const [cap, spent] = await cell.account.read("budgetOf", [usdc.address]);
      async function signed(value) {
        const [validBefore, nonce] = [(await rig.chain.now()) + 600n, bytesToHex(randomBytes(32))];
        const message = { from: cell.address, to: anyone.address, value, validAfter: 0n, validBefore, nonce };
        const typed = { ...(await formOf(usdc.reader, usdc.address)), message };
        const signature = await signAsOperator(keys.operator, cell.account, typed);
        const register = registerSignedSpend(cell.account, typed);
        return { register, transfer: transferOf(usdc.reader, usdc.address, message, signature) };
      }

      const [above, within] = [await signed(cap - spent + 1n), await signed(1n)];
      const excess = [usdc.address, cap - spent + 1n, cap - spent];
      await assertReverts(operator.simulate({ register: above.register }), "DailyValueCapExceeded", excess);
      await assertReverts(anyone.do(above.transfer), "AuthorizationUnsigned");

      await operator.send("by-hand", { register: within.register });
      await anyone.do(within.transfer);
      assert.equal(await held(anyone.address), 1n);
    });

    it("counts an uncollected payment against the budget until it expires, and books one that comes late", async () => {
      const [before, spend] = [await inBudget(), await booked("spend")];
      for (const jobId of ["never", "late"]) {
        assertRefusal(await buy("/broken", { jobId }), "execution", /500: "out of order". Nothing is paid, though it/);
      }
      assert.deepEqual([await inBudget(), await booked("spend")], [before + 2n * PRICE, spend]);

      const { authorization, signature } = readPayment(shop.payments.at(-1)).payload;
      await anyone.do(transferOf(usdc.reader, usdc.address, authorization, signature));
      await rig.chain.mineAt(authorization.validBefore + 1n);
      const head = await rig.chain.reader.block();
      const isAwakeAt = (now) =>
        isConcerned(rig.cell.store, paymentWatcher.concerns, { block: Number(head.number), now });
      assert.deepEqual([await isAwakeAt(0), await isAwakeAt(Number(head.timestamp))], [false, true]);
      await paymentWatcher.start({ cell: rig.cell })({ head });
      assert.deepEqual([await inBudget(), await booked("spend")], [before + PRICE, spend + PRICE]);
    });

    it("keeps to the token's daily budget, and stops when the owner forbids it", async () => {
      await restart({ policy: { tokens: { USDC: { dailyValue: "0.2" } } } });
      assertRefusal(await buy("/weather", { jobId: "more" }), "budget", /dailyValue allows in 24/, { passing: true });
      await assertDry(rig, "x402_forbid", { token: "USDC" });
      outputOf(await rig.invoke("x402_forbid", { token: "USDC" }));
      assertRefusal(await buy("/weather", { jobId: "more" }), "input", /does not let the operator pay/);
    });
  });
});
