import assert from "node:assert/strict";
import * as fc from "fast-check";
import { encodeAbiParameters, formatUnits, getAbiItem, zeroHash } from "viem";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { keccakJcs, keccakText } from "../../core/formats/json.ts";
import { accountRef, tokenRef } from "../../core/formats/references.ts";
import { readAcknowledgments } from "../../core/standards/units/acknowledgments.ts";
import { METHOD_DESCRIPTOR, observationInput } from "../../core/standards/units/assertions.ts";
import { characterizationInput, readCharacterization } from "../../core/standards/units/characterizations.ts";
import { claimsIn } from "../../core/standards/units/claims.ts";
import { cellUnit } from "../../core/standards/units/definitions.ts";
import { elementId, unitRef } from "../../core/standards/units/identifiers.ts";
import { readObservation } from "../../core/standards/units/observations.ts";
import { areComparable, readValuation } from "../../core/standards/units/read-valuation.ts";
import { valuationInput } from "../../core/standards/units/receipts.ts";
import { subjectOf } from "../../core/standards/units/statements.ts";
import { AckKind } from "../../core/standards/units/units.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { describePublished } from "../support/vectors.ts";
import { HASH, registered, schemaErrors, startUnits } from "./support.ts";

const ADDING = { auf: "1.0", kind: "method", composability: { mode: "additive" } };
const position = (ref, underlying) => ({ kind: "financial-position", ref, underlying });
const [note, share] = [position("urn:note", { ref: "urn:fund" }), position("urn:share", { ref: "urn:fund" })];
const PAIR = [note, share].map(elementId);

describe("ERC-8454 documents", () => {
  let chain, units, chainId, alice, bob, carol, cell, unit, subject;

  const asserted = async (input, by = bob) =>
    units.assertions.event("Asserted", await by.do(units.assertions.call("assertStatement", [input]))).assertionId;
  const revoke = (id) => bob.do(units.assertions.call("revoke", [id]));
  const holding = (elements, relations = []) => ({ ...cell, elements, relations });

  /** The same assertion over another document, as a writer without our checks could make it. */
  const carrying = (input, kind, members) => {
    const document = { auf: "1.0", kind, ...members };
    return { ...input, contentHash: keccakJcs(document), contentURI: inlineUri(document) };
  };
  const observation = (members) =>
    observationInput(
      unit,
      { start: 0n, end: 60n },
      {
        auf: "1.0",
        kind: "observation",
        subject,
        window: { from: 0, to: "1970-01-01T00:01:00Z" },
        assets: [],
        ...members,
      },
    );

  before(async () => {
    ({ chain, units } = await startUnits());
    ({ chainId } = chain.reader);
    [, alice, bob, carol] = chain.wallets;
    cell = cellUnit({ chainId, account: alice.address, name: "Cell" });
    unit = await registered(units, alice, cell);
    subject = await subjectOf(units, unit);
  });
  rewindAfterEach(() => chain);

  describe("an observation", () => {
    const faultsOf = async (members) => (await readObservation(units, await asserted(observation(members)))).faults;
    const books = { asset: "USD", opening: "0.1", inflow: "0.2", outflow: "1", minted: "2", burned: "0.5" };

    it("must balance in exact decimals, wherever it gives every amount (8454-R54)", async () => {
      const adjustments = [{ amount: "-0.000000000000000000001", reason: "dust" }];
      assert.deepEqual(await faultsOf({ assets: [{ ...books, closing: "0.8" }] }), []);
      assert.deepEqual(await faultsOf({ assets: [{ ...books, closing: "0.8", adjustments }] }), [
        'the asset "USD" does not balance',
      ]);
    });

    it("leaves an absent amount unknown, and may not give one that it calls missing (8454-R56)", async () => {
      assert.deepEqual(await faultsOf({ assets: [{ ...books, missing: ["closing"] }] }), []);
      assert.deepEqual(await faultsOf({ assets: [{ asset: "USD", closing: "0", missing: ["closing"] }] }), [
        'the asset "USD" gives an amount that it lists as missing',
      ]);
    });

    it("must agree with the chain on its subject, profile and window (8454-R39, 8454-R40)", async () => {
      assert.deepEqual(await faultsOf({ subject: { ...subject, version: 2 }, window: { from: 1, to: 60 } }), [
        "it is about another unit, version or boundary",
        "the chain has another window",
      ]);
      const misfiled = await asserted({ ...observation(), profileId: HASH });
      assert.deepEqual((await readObservation(units, misfiled)).faults, ["it is recorded under another profile"]);
      await assert.rejects(readValuation(units, misfiled), /is of the kind Observation, not Valuation/);
    });
  });

  describe("a valuation", () => {
    const receipt = (changes) => ({
      subject,
      interest: { id: "auf:interest:net-equity@1", perspective: "holder" },
      snapshot: { asOf: 100 },
      method: { id: keccakJcs(ADDING) },
      inputs: {},
      result: { kind: "monetary", value: "65.00", denomination: "USD" },
      ...changes,
    });
    const valued = async (changes) => readValuation(units, await asserted(valuationInput(receipt(changes))));
    const forged = async (changes) =>
      readValuation(units, await asserted(carrying(valuationInput(receipt()), "valuation", receipt(changes))));
    const interval = (low, high) => ({ kind: "interval", low, high, denomination: "USD" });

    describePublished("against the published schema", () => {
      it("fits it (8454-R37)", () => {
        const [, text] = valuationInput(receipt()).contentURI.split(",");
        assert.deepEqual(schemaErrors("valuation-receipt", JSON.parse(atob(text))), []);
      });
    });

    it("is shown with all that it is a valuation of (8454-R84)", async () => {
      const { core, document, ...shown } = await valued({ horizon: { to: "1970-01-01T01:00:00+00:00" } });
      assert.partialDeepStrictEqual(shown, { resultKind: "monetary", boundaryDiffers: false, current: true, subject });
      assert.deepEqual([shown.faults, document.interest.perspective], [[], "holder"]);
      assert.deepEqual(core, {
        methodId: keccakJcs(ADDING),
        interestId: keccakText("auf:interest:net-equity@1"),
        assessmentBoundaryHash: subject.boundaryHash,
        snapshotHash: zeroHash,
        resultKind: 1,
        decimals: 2,
        value: 6500n,
        denominationId: keccakText("USD"),
        asOf: 100n,
        horizonEnd: 3600n,
      });
    });

    it("puts any amount on chain to its last digit", async () => {
      const agrees = fc.asyncProperty(fc.bigInt(-(10n ** 40n), 10n ** 40n), fc.nat(36), async (value, decimals) => {
        const result = { kind: "monetary", value: formatUnits(value, decimals), decimals, denomination: "USD" };
        const { core, faults } = await valued({ result });
        assert.deepEqual([core.value, core.decimals, faults], [value, decimals, []]);
      });
      await fc.assert(agrees, { seed: 8454, numRuns: 8 });
    });

    it("may give no amount, or an interval, under any method (8454-R60)", async () => {
      const refusals = ["not-valuable", "insufficient-evidence", "not-applicable"].map((kind) => ({
        kind,
        reason: "r",
      }));
      for (const result of [...refusals, interval("1", "2.5")]) {
        const { resultKind, core, faults } = await valued({ result });
        assert.deepEqual([resultKind, core.value, faults], [result.kind, 0n, []]);
      }
    });

    it("never records a score as money (8454-R61)", async () => {
      const score = { kind: "score", value: "87", scale: "0-100" };
      assert.partialDeepStrictEqual((await valued({ result: score })).core, { resultKind: 7, value: 0n });
      assert.deepEqual((await forged({ result: score })).faults, ["the chain has another core"]);
      const asMoney = { ...score, kind: "monetary", denomination: "USD" };
      assert.throws(() => valuationInput(receipt({ result: asMoney })), /does not follow ERC-8454.*result\.scale/);
    });

    it("is faulty with its low above its high, or about another version (8454-R68, 8454-R82)", async () => {
      assert.throws(() => valuationInput(receipt({ result: interval("2.5", "2.49") })), /its low is above its high/);
      assert.ok((await forged({ result: interval("3", "2") })).faults.includes("its low is above its high"));
      assert.deepEqual((await forged({ subject: { ...subject, version: 2 } })).faults, [
        "it is about another unit, version or boundary",
      ]);
    });

    it("says how its own boundary differs from the subject's (8454-R63)", async () => {
      assert.throws(() => valuationInput(receipt({ assessmentBoundary: { hash: HASH } })), /without a deltaURI/);
      const { boundaryDiffers, faults } = await valued({ assessmentBoundary: { hash: HASH, deltaURI: "ipfs://d" } });
      assert.deepEqual([boundaryDiffers, faults], [true, []]);
    });

    it("cites observations by id or by hash, and falls when one is revoked (8454-R62, 8454-R87, 8454-R88)", async () => {
      const [listed, hashed] = [observation({ source: "a" }), observation({ source: "b" })];
      const ids = [await asserted(listed), await asserted(hashed)];
      const snapshot = { asOf: 100, observations: [ids[0]], hash: hashed.contentHash };
      const valuation = await asserted(valuationInput(receipt({ snapshot })));
      assert.deepEqual((await readValuation(units, valuation)).evidence, {
        status: "supported",
        citations: ids.map((id) => ({ id, status: "Active", supersededBy: zeroHash, wasValid: true })),
      });

      await revoke(ids[1]);
      const { evidence, current } = await readValuation(units, valuation);
      assert.deepEqual([evidence.status, current], ["withdrawn", false]);
    });

    it("stays current on evidence that had only expired (8454-R89)", async () => {
      const observations = [await asserted({ ...observation(), validUntil: 99n })];
      const { evidence, current } = await valued({ snapshot: { asOf: 100, observations } });
      assert.deepEqual([evidence.status, current], ["expired", true]);
    });

    it("must account for each pair that may be one claim before it adds them (8454-R64, 8454-R86)", async () => {
      await bob.do(
        units.assertions.call("registerDescriptor", [keccakJcs(ADDING), METHOD_DESCRIPTOR, inlineUri(ADDING)]),
      );
      const fund = await subjectOf(units, await registered(units, alice, holding([note, share])));
      const treated = (treatment, basis) => ({
        subject: fund,
        inputs: { overlaps: [{ elements: PAIR, treatment, basis }] },
      });
      const faultsOf = async (changes) => (await valued(changes)).faults;

      assert.deepEqual(await faultsOf({ subject: fund }), [
        "it leaves out an overlap",
        "its value rests on a pair that it does not list",
      ]);
      assert.deepEqual(await faultsOf(treated("distinct")), ["it resolves a pair without a basis"]);
      assert.deepEqual(await faultsOf(treated("distinct", ["two deeds"])), []);
      assert.deepEqual(await faultsOf({ ...treated("unresolved"), result: interval("1", "2") }), []);
      assert.throws(() => valuationInput(receipt(treated("unresolved"))), /rests on an unresolved pair/);
    });

    it("is comparable only with an answer to the same question (8454-R83, 8454-R85)", async () => {
      const base = await valued();
      const others = [
        { subject: await subjectOf(units, await registered(units, alice, cell)) },
        { assessmentBoundary: { hash: HASH, deltaURI: "ipfs://d" } },
        { interest: { id: "auf:interest:whole@1", perspective: "holder" } },
        { interest: { id: "auf:interest:net-equity@1", perspective: "funder" } },
        { result: { kind: "monetary", value: "65.00", denomination: "EUR" } },
        { snapshot: { asOf: 101 } },
        { horizon: { from: 5 } },
      ];
      for (const changes of others) assert.equal(areComparable(base, await valued(changes)), false);

      assert.equal(areComparable(base, await valued({ result: interval("1", "2") })), true);
      const otherwise = await valued({ method: { id: HASH } });
      assert.equal(areComparable(base, otherwise), false);
      assert.equal(areComparable(base, otherwise, [HASH, keccakJcs(ADDING)]), true);
    });

    it("is unverified, and comparable with nothing, where its document is elsewhere", async () => {
      const input = valuationInput(receipt());
      const valuation = await readValuation(units, await asserted({ ...input, contentURI: "ipfs://elsewhere" }));
      assert.deepEqual([valuation.document, valuation.faults, valuation.core.value], [null, [], 6500n]);
      assert.equal(areComparable(valuation, valuation), false);
    });

    it("is faulty where the chain shows another amount than the document", async () => {
      const { core } = await valued();
      const { outputs } = getAbiItem({ abi: units.assertions.abi, name: "valuationCoreOf" });
      const payload = encodeAbiParameters(outputs, [{ ...core, value: 6501n }]);
      const { faults } = await readValuation(units, await asserted({ ...valuationInput(receipt()), payload }));
      assert.deepEqual(faults, ["the chain has another core"]);
    });
  });

  describe("a characterization", () => {
    const knowledge = { status: "unclassified" };
    const input = (members, definition = cell) => characterizationInput({ subject, ...members }, definition);
    const read = async (members) =>
      readCharacterization(
        units,
        await asserted(carrying(input({ knowledge }), "characterization", { subject, ...members })),
      );
    const roleOf = (role, more) => ({ role, scope: { type: "unit" }, ...more });

    it("says something, if only that nothing is known (8454-R40, 8454-R90)", async () => {
      const { assertion, faults, advice } = await read({ knowledge });
      assert.deepEqual([assertion.profileId, faults, advice], [keccakText("auf:characterization:v1@1"), [], []]);
      assert.throws(() => input({}), /it states no roles, structure or knowledge/);
      assert.deepEqual((await read({})).advice, ["it states no roles, structure or knowledge"]);
    });

    it("names the mechanism of a source, sink, damping or pledge (8454-R91)", () => {
      for (const role of ["source", "sink", "damping", "pledge"])
        assert.throws(() => input({ roles: [roleOf(role)] }), /names no mechanism/);
      assert.equal(input({ roles: [roleOf("source", { mechanism: "production" }), roleOf("valve")] }).kind, 1);
    });

    it("is of a chip only with its composition and a role for each port (8454-R92)", async () => {
      const structure = { profile: "auf:structure:chip@1" };
      const roles = cell.ports.map(({ id }) => roleOf("conductor", { scope: { type: "port", id } }));
      assert.deepEqual((await read({ structure, roles })).faults, []);
      assert.deepEqual((await read({ structure, roles: roles.slice(1) })).faults, [
        "a chip needs a role for each port",
      ]);
      assert.throws(() => input({ structure, roles }, holding([])), /that lists its elements/);
    });

    it("has each member that the credit and circuit profiles need (8454-R93, 8454-R94)", () => {
      const profiles = [
        ["applications", "auf:application:credit@1", ["terms", "inputs", "rule", "downgrade"], /credit needs/],
        ["models", "auf:model:financial-circuit@1", ["variables", "elements", "premises"], /a circuit needs/],
      ];
      for (const [list, profile, names, fault] of profiles) {
        const stating = (names) =>
          input({ knowledge, [list]: [{ profile, parameters: Object.fromEntries(names.map((name) => [name, {}])) }] });
        assert.equal(stating(names).payload, "0x");
        for (const index of names.keys()) assert.throws(() => stating(names.toSpliced(index, 1)), fault);
      }
    });
  });

  describe("acknowledgments", () => {
    const call = (name, { unitId, version }, id, kind) =>
      units.registry.call(name, [unitId, version, id, AckKind[kind]]);
    const included = (type, element, more) => ({ type, from: "unit", to: elementId(element), ...more });

    it("are told by element, kind and account, with whether that account controls it (8454-R52, 8454-R80)", async () => {
      const token = await chain.deploy("SkillToken", ["Skill", "SKL"]);
      await bob.do(token.call("mintSkill", [bob.address, bob.address, HASH, HASH, "ipfs://skill"]));
      const expectedAcks = ["participation"];
      const elements = [
        { kind: "agent", ref: accountRef(chainId, alice.address), expectedAcks },
        { kind: "skill", ref: tokenRef(chainId, token.address, 1n), expectedAcks },
        { kind: "model", ref: "urn:model", expectedAcks },
      ];
      const definition = holding(elements, [included("owns", elements[1]), included("depends-on", elements[2])]);
      const pinned = await registered(units, alice, definition);
      for (const wallet of [alice, bob, carol]) {
        for (const element of elements)
          await wallet.do(call("acknowledge", pinned, elementId(element), "participation"));
      }
      for (const element of elements)
        await carol.do(call("withdrawAcknowledgment", pinned, elementId(element), "participation"));

      const report = await readAcknowledgments(units, { ...pinned, definition });
      const given = (controller) =>
        [alice, bob].map((by) => ({ kind: "participation", account: by.address, controls: by === controller }));
      assert.deepEqual(report.elements, [
        { elementId: elementId(elements[0]), expected: expectedAcks, given: given(alice) },
        { elementId: elementId(elements[1]), expected: expectedAcks, given: given(bob) },
        { elementId: elementId(elements[2]), expected: [], given: given() },
      ]);
    });

    it("confirm a declaration only by the endorsement of whoever controls each underlying (8454-R79)", async () => {
      const stake = position("urn:stake", { ref: unitRef(chainId, units.registry.address, unit) });
      const ids = [stake, note].map(elementId);
      const distinct = { type: "distinct-claim", elements: ids, basis: ["two deeds"] };
      const owed = included("holds", note, { counterparty: accountRef(chainId, bob.address) });
      const definition = holding([stake, note], [distinct, owed]);
      const pinned = await registered(units, carol, definition);
      async function confirmedAfter(wallet, kind = "description-endorsement") {
        await wallet.do(call("acknowledge", pinned, keccakJcs(distinct), kind));
        return (await readAcknowledgments(units, { ...pinned, definition })).declarations[0].confirmed;
      }

      assert.deepEqual(await confirmedAfter(carol), []);
      assert.deepEqual(await confirmedAfter(alice, "participation"), []);
      assert.deepEqual(await confirmedAfter(alice), [ids[0]]);
      assert.deepEqual(await confirmedAfter(bob), ids);
    });
  });

  describe("claims", () => {
    it("are overlap candidates where their underlying and any ports agree (8454-R78)", () => {
      const candidatesAmong = (...underlyings) =>
        claimsIn([holding(underlyings.map((each, index) => position(`urn:${index}`, each)))]).candidates.length;
      assert.equal(candidatesAmong({ ref: "a" }, { ref: "a", port: "x" }), 1);
      assert.equal(candidatesAmong({ ref: "a", port: "y" }, { ref: "a", port: "x" }, { ref: "b" }, undefined), 0);
    });

    it("are parted only by a definition that lists them, which is named (8454-R46, 8454-R77)", () => {
      const relation = { type: "distinct-claim", elements: PAIR, basis: ["its say-so"] };
      assert.equal(claimsIn([holding([note, share]), holding([], [relation])]).unresolved.length, 1);

      const definition = holding([note, share], [relation]);
      assert.partialDeepStrictEqual(claimsIn([definition]), { declarations: [{ relation, definition }] });
    });

    it("are refused at once in a number whose pairs would fill the memory", () => {
      const crowd = Array.from({ length: 2049 }, (_, index) => position(`urn:${index}`));
      assert.throws(() => claimsIn([holding(crowd)]), { message: "At most 2048 positions can be told apart." });
    });
  });
});
