import assert from "node:assert/strict";
import { hashTypedData, parseEther, parseUnits } from "viem";
import { Contract } from "../../core/chain/contract.ts";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { jcs, keccakJcs, keccakText } from "../../core/formats/json.ts";
import {
  assertionTypedData,
  METHOD_DESCRIPTOR,
  OBSERVATION_PROFILE,
  observationInput,
} from "../../core/standards/units/assertions.ts";
import { groupClaims } from "../../core/standards/units/claims.ts";
import { assertionIdOf, elementId } from "../../core/standards/units/identifiers.ts";
import { readUnit } from "../../core/standards/units/units.ts";
import {
  conditionalPayoff,
  finiteHorizonDcf,
  netEquity,
  realizedNetCashFlow,
  roundedTo,
} from "../../core/standards/units/valuation.ts";
import { startChain } from "../support/chain.ts";
import { describePublished, published } from "../support/vectors.ts";

const vector = (name) => published(8454, "vectors", `${name}.json`);
const ether = (amount) => parseEther(amount);

function equityOf({ held = {}, owed = {}, sameClaim = [], distinctClaim = [] }) {
  const amounts = new Map([
    ...Object.entries(held).map(([id, amount]) => [id, ether(amount)]),
    ...Object.entries(owed).map(([id, amount]) => [id, -ether(amount)]),
  ]);
  const declared = (type, sets) => sets.map((elements) => ({ type, elements, basis: ["the vector"] }));
  const relations = [...declared("same-claim", sameClaim), ...declared("distinct-claim", distinctClaim)];
  return netEquity(groupClaims([...amounts.keys()], relations), amounts);
}

describePublished("ERC-8454 published vectors", () => {
  let wallet, units;

  // The signed vector is for one address on one chain, and holds until January 2027.
  before(async () => {
    const { domain } = vector("eip712");
    const chain = await startChain({ chainId: domain.chainId, initialDate: new Date("2026-11-01") });
    const registry = await chain.deploy("AUFUnitRegistry");
    const { abi, address } = await chain.deploy("AUFAssertionRegistry", [registry.address]);
    await chain.rpc("hardhat_setCode", domain.verifyingContract, await chain.reader.code(address));
    units = { registry, assertions: new Contract(chain.reader, abi, domain.verifyingContract) };

    [wallet] = chain.wallets;
    const { boundaryHash, document } = vector("unit-document");
    await wallet.do(registry.call("registerUnit", [wallet.address, boundaryHash, inlineUri(document), []]));
  });

  it("derives every identifier (8454-R25)", () => {
    const { stringIds, elementIds, relationIds, boundaryHashes, assertionIds } = vector("identifiers");
    assert.deepEqual(
      [OBSERVATION_PROFILE, METHOD_DESCRIPTOR],
      [stringIds["auf:observation:v1@1"], stringIds["auf:method"]],
    );
    for (const [text, id] of Object.entries(stringIds)) assert.equal(keccakText(text), id);
    for (const element of elementIds) assert.equal(elementId(element), element.elementId);
    for (const { relation, relationId } of relationIds) assert.equal(keccakJcs(relation), relationId);
    for (const each of boundaryHashes)
      assert.deepEqual([jcs(each.document), keccakJcs(each.document)], [each.jcs, each.boundaryHash]);
    for (const { registry, asserter, nonce, assertionId } of assertionIds) {
      assert.equal(assertionIdOf(registry, asserter, BigInt(nonce)), assertionId);
    }
  });

  it("reads the unit definition under its hash (8454-R37)", async () => {
    const { document, elementIds } = vector("unit-document");
    const { definition } = await readUnit(units, { unitId: 1n, version: 1 });
    assert.deepEqual(definition, document);
    assert.deepEqual(definition.elements.map(elementId), elementIds);
  });

  it("derives the observation's hash, profile and core (8454-R40)", async () => {
    const { document, contentHash, profileId, observationCore } = vector("observation-document");
    const [start, end] = [document.window.from, document.window.to].map((time) => BigInt(Date.parse(time) / 1000));
    const landed = await wallet.do(
      units.assertions.call("assertStatement", [
        observationInput({ unitId: 1n, version: 1 }, { start, end }, document),
      ]),
    );

    const asserted = units.assertions.event("Asserted", landed);
    const { snapshotHash, windowStart, windowEnd } = units.assertions.event("ObservationAsserted", landed);
    assert.deepEqual([asserted.contentHash, asserted.profileId], [contentHash, profileId]);
    assert.deepEqual({ snapshotHash, windowStart: Number(windowStart), windowEnd: Number(windowEnd) }, observationCore);
  });

  it("accepts the signed valuation, in the client and on chain (8454-R35)", async () => {
    const { domain, message, payload, signer, signature, ...expected } = vector("eip712");
    const { assertions } = units;
    const input = { ...message, payload };
    assert.equal(hashTypedData(assertionTypedData(domain.chainId, domain.verifyingContract, input)), expected.digest);
    assert.equal(await assertions.read("ASSERTION_TYPEHASH"), expected.typeHash);
    assert.equal(await assertions.read("DOMAIN_SEPARATOR"), expected.domainSeparator);
    assert.equal(await assertions.read("structHashOf", [input, input.nonce, input.deadline]), expected.structHash);

    const landed = await wallet.do(assertions.call("assertStatementBySig", [input, signer, input.deadline, signature]));
    const { assertionId, asserter } = assertions.event("Asserted", landed);
    const { value, asOf, horizonEnd, ...core } = await assertions.read("valuationCoreOf", [assertionId]);
    assert.equal(asserter, signer);
    assert.deepEqual(
      { ...core, value: Number(value), asOf: Number(asOf), horizonEnd: Number(horizonEnd) },
      expected.valuationCore,
    );
  });

  it("computes the four methods to the last digit (8454-R69, 8454-R70, 8454-R71, 8454-R72)", () => {
    const methods = {
      "net-equity": ({ assets: [A], liabilities: [B] }) =>
        equityOf({ held: { A }, owed: { B }, distinctClaim: [["A", "B"]] }).value,
      "realized-net-cash-flow": ({ inflows, outflows }) => realizedNetCashFlow(inflows.map(ether), outflows.map(ether)),
      "finite-horizon-dcf": ({ cashflows, rate, terminalValue }) =>
        finiteHorizonDcf(cashflows.map(ether), ether(rate), ether(terminalValue)),
      "conditional-payoff": ({ scenarios, rate, periods }) =>
        conditionalPayoff(
          scenarios.map(({ probability, payoff }) => ({ probability: ether(probability), payoff: ether(payoff) })),
          ether(rate),
          periods,
        ),
    };
    for (const example of vector("valuation").methods) {
      const result = methods[example.method](example);
      assert.equal(result, BigInt(example.valueWad), example.method);
      assert.equal(roundedTo(2, result), parseUnits(example.value, 2), example.method);
    }
  });

  it("counts one claim once, adds distinct ones, and gives an interval for the rest (8454-R65)", () => {
    for (const { kind, value, low, high, ...positions } of vector("valuation").netEquityOverClaims) {
      const expected =
        kind === "monetary" ? { kind, value: ether(value) } : { kind, low: ether(low), high: ether(high) };
      assert.deepEqual(equityOf(positions), expected);
    }
  });
});
