import { formatEther, isAddressEqual } from "viem";
import { max, min } from "../../../core/amounts.ts";
import { unlessReverted } from "../../../core/chain/revert.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { assertMeasurement, registerMethod } from "../../../core/flows/measuring.ts";
import { type Json, keccakJcs, keccakText } from "../../../core/formats/json.ts";
import { type MeasurementReceipt, measure } from "../../../core/measurement/measure.ts";
import { METHOD_HASH } from "../../../core/measurement/method.ts";
import { chargeRef, type Ledgers, rewardRef, timeOf } from "../../../core/measurement/payments.ts";
import { claimedBy, valueKeysIn } from "../../../core/measurement/receipt.ts";
import { checkMeasurements, type MeasurementReport, readMeasurement } from "../../../core/measurement/resolver.ts";
import { AssertionKind, type Window } from "../../../core/standards/units/assertions.ts";
import { type Run, scene, type Transaction } from "../scene.ts";
import { births } from "./t1-births.ts";
import { hashlockWork } from "./t3-hashlock.ts";
import { swarm } from "./t4-swarm.ts";
import { governance } from "./t5-governance.ts";
import { dispute } from "./t6-dispute.ts";
import { guardiansStop } from "./t7-stop.ts";

export const measurement = scene({
  step: "T8",
  title: "A stranger measures A and the swarm",
  story:
    "E publishes a method and, by it, states what A and the swarm earned and what it could not observe. " +
    "A resolver recomputes both receipts from the chain, and turns down one that credits A with the swarm's reward.",

  async play(run) {
    const { units, tenders } = run.world;
    const { E } = run.keys;
    const past = await pastOf(run);
    const [opening] = await run.transactions("T3", "T3");
    const ledgers = { units, tenders, escrows: [past.calls.escrow], fromBlock: opening?.block };

    const publisher = await run.remember("T8.method.publisher", async () => {
      const [earlier] = (await unlessReverted(units.assertions.read("descriptorOf", [METHOD_HASH]))) ?? [];
      return earlier ?? null;
    });
    if (publisher === null) await runFlow("T8.E.method", registerMethod(E, units));

    const ofA = await run.remember("T8.receipt.A", () => measureA(run, ledgers, past));
    const ofSwarm = await run.remember("T8.receipt.swarm", () => measureSwarm(run, ledgers, past));
    const assertionIds = {
      A: (await runFlow("T8.E.A", assertMeasurement(E, units, ofA))).assertionId,
      swarm: (await runFlow("T8.E.swarm", assertMeasurement(E, units, ofSwarm))).assertionId,
    };

    const asserted = await Promise.all(Object.values(assertionIds).map((id) => readMeasurement(units, id)));
    const [reportOnA, reportOnSwarm] = await checkMeasurements(ledgers, asserted);
    run.record({ methodHash: METHOD_HASH, assertionIds, reports: { A: reportOnA, swarm: reportOnSwarm } });

    const registration = { id: "T8-C1", name: "The method is registered, by E", ercs: [8454] } as const;
    if (publisher !== null && publisher !== E.address) run.skip(registration, `${publisher} had registered it before`);
    else {
      await run.check({
        ...registration,
        observe: async () => (await units.assertions.read("descriptorOf", [METHOD_HASH]))[0],
        expect: E.address,
      });
    }
    await run.check({
      id: "T8-C2",
      name: "A's measurement is an observation by E, not by A, with the receipt's hash",
      ercs: [8454],
      observe: async () => {
        const { kind, asserter, byController, contentHash } = await units.assertions.read("assertionOf", [
          assertionIds.A,
        ]);
        return { kind: AssertionKind.nameOf(kind), asserter, byController, contentHash };
      },
      expect: { kind: "Observation", asserter: E.address, byController: false, contentHash: keccakJcs(ofA) },
    });
    await run.check({
      id: "T8-C3",
      name: "A's receipt, which leaves out the refunded call and the operator's own reward, passes every rule",
      ercs: [8454, 8414, 8471],
      observe: () => ({ failed: failedRules(reportOnA), ...tally(ofA) }),
      expect: { failed: [], ether: "0.0025", counted: 3, excluded: 2 },
    });
    await run.check({
      id: "T8-C4",
      name: "The swarm's receipt, which counts both its rewards, passes every rule",
      ercs: [8454, 8414, 8447],
      observe: () => ({ failed: failedRules(reportOnSwarm), ...tally(ofSwarm) }),
      expect: { failed: [], ether: "0.003", counted: 2, excluded: 0 },
    });
    await checkForgeries(run, ledgers, ofA, ofSwarm);
    await run.check({
      id: "T8-C7",
      name: "Neither receipt has a key named value, price, worth, valuation or score",
      ercs: [8454],
      observe: () => asserted.flatMap(({ receipt }) => valueKeysIn(receipt)),
      expect: [],
    });
  },
});

type Past = Awaited<ReturnType<typeof pastOf>>;

async function pastOf(run: Run) {
  return {
    A: (await run.after(births)).A,
    probe: await run.after(hashlockWork),
    swarmUnitId: (await run.after(swarm)).unitId,
    swarmWork: await run.after(governance),
    calls: await run.after(dispute),
    stop: await run.after(guardiansStop),
  };
}

async function measureA(run: Run, ledgers: Ledgers, { A, probe, calls, stop }: Past) {
  const { escrow, refunded, released } = calls;
  const token = ledgers.tenders.token.address;
  const transactions = await run.transactions("T3", "T7");
  const payers = [A.keys.owner.address, A.keys.operator.address];

  return measure(ledgers, {
    unit: { unitId: A.unitId, version: 1 },
    window: await spanOf(ledgers, transactions),
    payments: [
      rewardRef(token, probe),
      chargeRef(escrow.address, refunded.callId),
      chargeRef(escrow.address, released.callId),
      rewardRef(token, { tokenId: stop.tokenId, submissionId: stop.operatorSubmissionId }),
      rewardRef(token, stop),
    ],
    transactions: transactions
      .filter(({ signer }) => payers.some((payer) => isAddressEqual(payer, signer)))
      .map(({ hash }) => hash),
    missing: ["model fees", "the gas of the operator's failed bypass"],
  });
}

async function measureSwarm(run: Run, ledgers: Ledgers, { swarmUnitId, swarmWork }: Past) {
  const { judged, unjudged } = swarmWork;

  return measure(ledgers, {
    unit: { unitId: swarmUnitId, version: 1 },
    window: await spanOf(ledgers, await run.transactions("T4", "T5")),
    payments: [judged, unjudged].map((submission) => rewardRef(ledgers.tenders.token.address, submission)),
    missing: ["the members' gas", "model fees"],
  });
}

async function checkForgeries(run: Run, ledgers: Ledgers, ofA: MeasurementReceipt, ofSwarm: MeasurementReceipt) {
  const failuresOf = async (forged: Json, rule: RegExp) => {
    const [report] = await checkMeasurements(ledgers, [{ receipt: forged }, { receipt: ofSwarm }]);
    return failedRules(report)?.filter((failed) => rule.test(failed));
  };
  const swarmsReward = ofSwarm.assets.flatMap(({ transfers }) => transfers).slice(0, 1);
  const enriched = ofA.assets.map((asset) => ({ ...asset, transfers: [...asset.transfers, ...swarmsReward] }));

  await run.check({
    id: "T8-C5",
    name: "A receipt that counts the swarm's reward for A fails the boundary rule and the once rule",
    ercs: [8454],
    observe: () => failuresOf({ ...ofA, assets: enriched }, /^(inflow\.|once)/),
    expect: [`inflow.${swarmsReward[0]?.evidence[0]}`, "once"],
  });
  await run.check({
    id: "T8-C6",
    name: "A receipt that cites an unregistered method fails",
    ercs: [8454],
    observe: () => failuresOf({ ...ofA, method: keccakText("a method that nobody registered") }, /^method\./),
    expect: ["method.registered", "method.named"],
  });
}

/** From the first of these transactions to the last. */
async function spanOf(ledgers: Ledgers, transactions: readonly Transaction[]): Promise<Window> {
  const [first = 0n, ...rest] = transactions.map(({ block }) => block);
  return {
    start: await timeOf(ledgers, { blockNumber: min(first, ...rest) }),
    end: await timeOf(ledgers, { blockNumber: max(first, ...rest) }),
  };
}

const failedRules = (report?: MeasurementReport) => report?.lines.filter(({ pass }) => !pass).map(({ rule }) => rule);

function tally(receipt: MeasurementReceipt) {
  const { inflow, counted, excluded } = claimedBy(receipt);
  return { ether: formatEther(inflow), counted: counted.length, excluded: excluded.length };
}
