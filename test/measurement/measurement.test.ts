import assert from "node:assert/strict";
import { formatEther, parseEther, zeroAddress, zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { assertMeasurement, registerMethod } from "../../core/flows/measuring.ts";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { keccakJcs, keccakText, sha256Text } from "../../core/formats/json.ts";
import { accountRef, nativeAssetRef } from "../../core/formats/references.ts";
import { measure } from "../../core/measurement/measure.ts";
import { METHOD, METHOD_HASH, PLAIN_METHOD_NAME } from "../../core/measurement/method.ts";
import { chargeRef, rewardRef } from "../../core/measurement/payments.ts";
import { EXTENSION } from "../../core/measurement/receipt.ts";
import { checkMeasurements, readMeasurement } from "../../core/measurement/resolver.ts";
import { observationInput } from "../../core/standards/units/assertions.ts";
import { cellUnit } from "../../core/standards/units/definitions.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { describePublished } from "../support/vectors.ts";
import { startWorld } from "../support/world.ts";
import { HASH, registered, schemaErrors } from "../units/support.ts";

const REWARD = parseEther("0.001");
const PRICE = parseEther("0.0005");

describe("measurement", () => {
  let chain, ledgers, assertions, buyer, worker, rival, measurer;
  let refs, request, receipt, workersFees, lateTransaction;

  /** A tender of the buyer's, to which `fulfiller` submits. */
  async function reward(fulfiller, { accepted = true, erc20 } = {}) {
    const { token } = ledgers.tenders;
    const limits = { submitBy: 0n, settleBy: 0n, epochLength: 0n, maxCompletionsPerEpoch: 0n, judgmentWindow: 3600n };
    const terms = { asset: erc20?.address ?? zeroAddress, rewardPerCompletion: REWARD, maxCompletions: 1n, ...limits };
    const mint = token.call("mintTask", [...Array(3).fill(buyer.address), HASH, HASH, "ipfs://task", terms]);
    const { tokenId } = token.event("Transfer", await buyer.do(mint));
    if (erc20) await buyer.do(erc20.call("approve", [token.address, REWARD]));
    await buyer.do(token.call("fundTask", [tokenId, REWARD], { value: erc20 ? 0n : REWARD }));

    const submitted = await fulfiller.do(token.call("submitFulfillment", [tokenId, sha256Text("a result"), ""]));
    const { submissionId } = token.event("FulfillmentSubmitted", submitted);
    if (accepted) await buyer.do(token.call("acceptFulfillment", [tokenId, submissionId]));
    return { ref: rewardRef(token.address, { tokenId, submissionId }), transaction: submitted.receipts[0] };
  }

  /** A call of the buyer's to the worker, settled, and released if its holding period is short. */
  async function charge(holdingPeriod) {
    const [escrow] = ledgers.escrows;
    await buyer.do(escrow.call("deposit", [], { value: PRICE }));
    const { callId } = escrow.event(
      "CallOpened",
      await buyer.do(escrow.call("openCall", [worker.address, PRICE, HASH, HASH, holdingPeriod])),
    );
    await worker.do(escrow.call("deliver", [callId, HASH]));
    await worker.do(escrow.call("settle", [callId]));
    await chain.nextAt((await chain.now()) + 10n);
    await buyer.do(escrow.call("release", [callId]));
    return chargeRef(escrow.address, callId);
  }

  const assertInput = async (input) =>
    assertions.event("Asserted", await measurer.do(assertions.call("assertStatement", [input]))).assertionId;
  const failures = ({ lines }) =>
    Object.fromEntries(lines.filter(({ pass }) => !pass).map(({ rule, detail }) => [rule, detail]));

  /** The rules that the receipt fails once it is altered in this way and then asserted faithfully. */
  async function failuresOf(alter) {
    const altered = structuredClone(receipt);
    alter(altered, altered.assets[0], altered.extensions[EXTENSION]);
    const assertionId = await assertInput(observationInput(request.unit, request.window, altered));
    return failures((await checkMeasurements(ledgers, [{ receipt: altered, assertionId }]))[0]);
  }

  before(async () => {
    let world;
    ({ chain, world } = await startWorld());
    [, buyer, worker, rival, measurer] = chain.wallets;
    ledgers = { units: world.units, tenders: world.tenders, escrows: [world.disputes.escrow] };
    ({ assertions } = world.units);
    const unit = await registered(
      world.units,
      worker,
      cellUnit({ chainId: world.chainId, account: worker.address, name: "Worker" }),
    );
    const erc20 = await chain.deployMock("PlainToken");
    await buyer.do(erc20.call("mint", [buyer.address, REWARD]));

    const start = await chain.now();
    const earned = await reward(worker);
    refs = {
      earned: earned.ref,
      released: await charge(1n),
      held: await charge(100_000n),
      pending: (await reward(worker, { accepted: false })).ref,
      inTokens: (await reward(worker, { erc20 })).ref,
      rivals: (await reward(rival)).ref,
    };
    const window = { start, end: await chain.now() };
    ({ ref: refs.late, transaction: lateTransaction } = await reward(worker));

    workersFees = earned.transaction.gasUsed * earned.transaction.effectiveGasPrice;
    request = {
      unit,
      window,
      payments: Object.values(refs),
      transactions: [earned.transaction.transactionHash],
      missing: ["model fees"],
    };
    receipt = await measure(ledgers, request);
  });
  rewindAfterEach(() => chain);

  describe("a receipt", () => {
    it("counts what settled in the window, in ether, through the unit's port, and says why not the rest (8454-R53, 8454-R55)", () => {
      const transfer = (amount, ref) => ({ port: "funds-in", direction: "in", amount, evidence: [ref] });
      assert.equal(receipt.assets[0].inflow, "0.0015");
      assert.deepEqual(receipt.assets[0].transfers, [
        transfer("0.001", refs.earned),
        transfer("0.0005", refs.released),
      ]);
      assert.deepEqual(receipt.extensions[EXTENSION], {
        excluded: [
          { ref: refs.held, reason: "not settled to the recipient" },
          { ref: refs.pending, reason: "not settled to the recipient" },
          { ref: refs.inTokens, reason: "not paid in ether" },
          { ref: refs.rivals, reason: "paid outside the boundary" },
          { ref: refs.late, reason: "settled outside the window" },
        ],
        gas: {
          amount: formatEther(workersFees),
          payers: [accountRef(31337, worker.address)],
          transactions: request.transactions,
        },
        net: formatEther(REWARD + PRICE - workersFees),
      });
    });

    it("leaves out what was not observed, rather than writing zero (8454-R56)", async () => {
      const { assets, extensions, coverage } = await measure(ledgers, { ...request, transactions: undefined });
      assert.deepEqual(Object.keys(extensions[EXTENSION]), ["excluded"]);
      assert.deepEqual([assets[0].outflow, assets[0].missing], [undefined, ["opening", "closing", "outflow"]]);
      assert.deepEqual(coverage.missing, [{ item: "model fees" }]);
    });

    it("counts a payment once, however often and in whatever case it is listed", async () => {
      const payments = [...request.payments, ` ${refs.earned.toUpperCase()} `];
      assert.deepEqual(await measure(ledgers, { ...request, payments }), receipt);
    });

    it("is refused for an unknown payment, a stray transaction, a backward window or an unreadable unit", async () => {
      const measuring = (changes) => measure(ledgers, { ...request, ...changes });
      await worker.do(
        ledgers.units.registry.call("publishVersion", [request.unit.unitId, HASH, "ipfs://elsewhere", []]),
      );

      for (const ref of [`${refs.earned}9`, `${refs.released}9`, refs.earned.replace(/0x\w+/, rival.address), "tip"]) {
        await assert.rejects(
          measuring({ payments: [ref] }),
          /is no payment of the world's task token or of a given escrow/,
        );
      }
      await assert.rejects(
        measuring({ transactions: [lateTransaction.transactionHash] }),
        /was not mined in the window/,
      );
      await assert.rejects(measuring({ window: { start: 2n, end: 1n } }), /ends at 1, before it starts at 2/);
      await assert.rejects(measuring({ unit: { ...request.unit, version: 2 } }), /its boundary is unknown/);
    });

    describePublished("against the published schema", () => {
      it("is an observation of its subject, with amounts as strings (8454-R37, 8454-R38, 8454-R39, 8454-R41)", async () => {
        assert.deepEqual(schemaErrors("observation", receipt), []);
        assert.deepEqual(
          schemaErrors("observation", await measure(ledgers, { ...request, payments: [], transactions: [] })),
          [],
        );
      });
    });
  });

  it("knows its method by the hash, even where a front-runner registered that with another kind and URI", async () => {
    assert.deepEqual(Object.keys(await failuresOf(() => {})), ["method.registered"]);
    await rival.do(assertions.call("registerDescriptor", [METHOD_HASH, zeroHash, "ipfs://rubbish"]));
    assert.deepEqual(await failuresOf(() => {}), {});
  });

  describe("the resolver", () => {
    beforeEach(() => runFlow("method", registerMethod(measurer.actor, ledgers.units)));

    it("finds the method registered as the standard asks (8454-R58, 8454-R59)", async () => {
      const [publisher, kind, , uri] = await assertions.read("descriptorOf", [METHOD_HASH]);
      assert.deepEqual([publisher, kind, uri], [measurer.address, keccakText("auf:method"), inlineUri(METHOD)]);
      for (const member of [
        "auf",
        "kind",
        "name",
        "version",
        "summary",
        "inputs",
        "outputs",
        "algorithm",
        "composability",
      ]) {
        assert.ok(METHOD[member], member);
      }
    });

    it("passes an honest receipt, read back from the chain, by every rule", async () => {
      const { assertionId } = await runFlow("measure", assertMeasurement(measurer.actor, ledgers.units, receipt));
      const [report] = await checkMeasurements(ledgers, [await readMeasurement(ledgers.units, assertionId)]);

      assert.deepEqual([report.pass, report.receiptHash, failures(report)], [true, keccakJcs(receipt), {}]);
      assert.deepEqual(
        [...new Set(report.lines.map(({ rule }) => rule.replace(/\.erc.*/, "")))],
        [
          "method.registered",
          "method.named",
          "unit.version",
          "window",
          "no-value",
          "inflow",
          "excluded",
          "costs.gas",
          "totals.inflows",
          "totals.net",
          "once",
          "assertion",
        ],
      );
    });

    it("fails an inflow that is held, pending, in tokens, another's, late, unknown or of another amount", async () => {
      const faults = [
        [refs.held, "not settled to the recipient"],
        [refs.pending, "not settled to the recipient"],
        [refs.inTokens, "not paid in ether"],
        [refs.rivals, "paid outside the boundary"],
        [refs.late, "settled outside the window"],
        [refs.earned.replace(/\/(\d+)$/, "/0$1"), "no such payment"],
      ];
      for (const [ref, fault] of faults) {
        assert.deepEqual(await failuresOf((_, { transfers }) => transfers[0].evidence.unshift(ref)), {
          [`inflow.${ref}`]: fault,
        });
      }
      const swapped = await failuresOf((_, { transfers: [a, b] }) => ([a.amount, b.amount] = [b.amount, a.amount]));
      assert.deepEqual(Object.values(swapped), [`it paid ${REWARD} wei`, `it paid ${PRICE} wei`]);
    });

    it("fails exactly the rule that each other alteration breaks", async () => {
      const cases = [
        [["method.registered", "method.named"], (altered) => (altered.method = HASH)],
        [["no-value"], (altered) => (altered.coverage.missing[0].Worth = "1")],
        [[`excluded.${refs.earned}`], (_, __, { excluded }) => excluded.push({ ref: refs.earned, reason: " " })],
        [[], (_, __, { excluded }) => excluded.push({ ref: refs.earned, reason: "a gift" })],
        [["costs.gas"], (_, __, { gas }) => gas.transactions.push(lateTransaction.transactionHash)],
        [["costs.gas"], (_, __, { gas }) => (gas.payers = [accountRef(31337, rival.address)])],
        [["costs.gas", "totals.net"], (_, __, { gas }) => (gas.amount = "0")],
        [["totals.inflows", "totals.net"], (_, asset) => (asset.inflow = "1")],
        [["totals.net"], (_, __, extension) => delete extension.gas],
        [
          ["totals.inflows", "once"],
          (_, { transfers }) => transfers.push({ ...transfers[0], evidence: [refs.earned.toUpperCase()] }),
        ],
        [[`inflow.${refs.earned}`, `inflow.${refs.released}`], (_, asset) => (asset.asset = nativeAssetRef(1))],
        [
          ["unit.version", `inflow.${refs.earned}`, `inflow.${refs.released}`],
          ({ subject }) => (subject.boundaryHash = HASH),
        ],
        [
          ["window", `inflow.${refs.earned}`, `inflow.${refs.released}`, "costs.gas", "assertion"],
          ({ window }) => (window.to = 0),
        ],
      ];
      for (const [rules, alter] of cases) assert.deepEqual(Object.keys(await failuresOf(alter)), rules, String(alter));
    });

    it("fails both receipts that count one payment", async () => {
      const reports = await checkMeasurements(ledgers, [
        { receipt },
        { receipt: await measure(ledgers, { ...request, payments: [refs.earned] }) },
      ]);
      for (const report of reports) assert.equal(failures(report).once, `counted again: ${refs.earned}`);
    });

    it("fails an assertion that is absent, revoked, or of other content, profile, version or window (8454-R81, 8454-R82)", async () => {
      const input = observationInput(request.unit, request.window, receipt);
      const faultOf = async (assertionId) =>
        failures((await checkMeasurements(ledgers, [{ receipt, assertionId }]))[0]).assertion;
      const revoked = await assertInput(input);
      await measurer.do(assertions.call("revoke", [revoked]));
      await worker.do(ledgers.units.registry.call("publishVersion", [request.unit.unitId, HASH, "", []]));

      assert.equal(await faultOf(undefined), "it is not asserted as an observation");
      assert.equal(await faultOf(HASH), "it is not asserted as an observation");
      assert.equal(await faultOf(revoked), "the assertion has the wrong status");
      const other = observationInput({ ...request.unit, version: 2 }, { start: 0n, end: 1n }, {});
      assert.equal(
        await faultOf(await assertInput({ ...other, profileId: HASH })),
        "the assertion has the wrong profile, hash, version, window",
      );
      await assert.rejects(
        readMeasurement(ledgers.units, await assertInput({ ...input, contentHash: HASH })),
        /no inline document with its hash/,
      );
    });

    it("accepts the plain form that other agents write", async () => {
      const method = { kind: "method-descriptor", name: PLAIN_METHOD_NAME };
      const methodHash = keccakJcs(method);
      const plain = {
        schema: "foga.measurement-receipt/1",
        method: PLAIN_METHOD_NAME,
        methodHash,
        unit: {
          registry: ledgers.units.registry.address,
          unitId: `${request.unit.unitId}`,
          version: 1,
          name: "Worker",
        },
        boundary: { accounts: [worker.address], note: "" },
        asset: nativeAssetRef(31337),
        denomination: "wei",
        window: { start: Number(request.window.start), end: Number(request.window.end), steps: [] },
        inflows: [
          { ref: refs.earned, amount: `${REWARD}`, status: "counted" },
          { ref: refs.rivals, amount: `${REWARD}`, status: "excluded" },
        ],
        costs: { gasWei: "7", operations: 1 },
        totals: { inflowsWei: `${REWARD}`, costsWei: "7", netWei: `${REWARD - 7n}` },
      };
      await measurer.do(
        assertions.call("registerDescriptor", [methodHash, keccakText("auf:method-descriptor"), inlineUri(method)]),
      );
      const assertionId = await assertInput({
        ...observationInput(request.unit, request.window, plain),
        profileId: methodHash,
      });

      const [report] = await checkMeasurements(ledgers, [await readMeasurement(ledgers.units, assertionId)]);
      assert.deepEqual([report.pass, failures(report)], [true, {}]);
    });

    it("refuses what is no receipt, or claims more than it can check, and names the place (8454-R42)", async () => {
      const [asset] = receipt.assets;
      const documents = [
        [null, ""],
        [{ ...receipt, auf: "2.0" }, "auf"],
        [{ ...receipt, assets: [{ ...asset, inflow: 1 }] }, "assets.0.inflow"],
        [{ ...receipt, assets: [{ ...asset, closing: "100" }] }, "assets.0"],
        [{ ...receipt, assets: [{ ...asset, transfers: Array(1001).fill(asset.transfers[0]) }] }, "assets.0.transfers"],
      ];
      for (const [document, place] of documents) {
        await assert.rejects(checkMeasurements(ledgers, [{ receipt: document }]), {
          message: new RegExp(`^This is no measurement receipt: at "${place}"`),
        });
      }
    });
  });
});
