import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseEther } from "viem";
import { sum } from "../../core/amounts.ts";
import { groupClaims } from "../../core/standards/units/claims.ts";
import { conditionalPayoff, finiteHorizonDcf, netEquity, roundedTo } from "../../core/standards/units/valuation.ts";

const declare =
  (type) =>
  (...elements) => ({ type, elements, basis: ["an agreement"] });
const [same, distinct] = [declare("same-claim"), declare("distinct-claim")];
const equityOf = (amounts, ...relations) =>
  netEquity(groupClaims(Object.keys(amounts), relations), new Map(Object.entries(amounts)));

describe("ERC-8454 claims", () => {
  it("merge by equal ids and by same-claim, transitively, and by nothing else (8454-R76)", () => {
    const pairwise = { type: "same-claim", from: "b", to: "c", basis: ["a deed"] };
    const { groups } = groupClaims(
      ["a", "a", "b", "c", "d"],
      [same("a", "b"), pairwise, { ...same("a", "d"), type: "holds" }],
    );
    assert.deepEqual(groups, [["a", "b", "c"], ["d"]]);
  });

  it("take no declaration that lacks a basis (8454-R49)", () => {
    const baseless = [
      { ...same("a", "b"), basis: [] },
      { ...distinct("a", "b"), basis: undefined },
    ];
    assert.deepEqual(groupClaims(["a", "b"], baseless).unresolved, [[["a"], ["b"]]]);
  });

  it("are contradictory where a pair is declared both same and distinct (8454-R78)", () => {
    const relations = [same("a", "b"), distinct("a", "b")];
    assert.deepEqual(groupClaims(["a", "b"], relations).contradictory, [["a", "b"]]);
    assert.equal(equityOf({ a: 1n, b: 1n }, ...relations).kind, "insufficient-evidence");
  });
});

describe("ERC-8454 valuation", () => {
  it("bounds net equity over the mergings that respect the declarations (8454-R65, 8454-R66)", () => {
    // b may be a or c, but not both, since those two are distinct.
    assert.deepEqual(equityOf({ a: 10n, b: 10n, c: 10n }, distinct("a", "c")), {
      kind: "interval",
      low: 20n,
      high: 30n,
    });
  });

  it("never merges what is held with what is owed (8454-R66)", () => {
    assert.deepEqual(equityOf({ a: 10n, b: -4n }), { kind: "interval", low: 6n, high: 6n });
    assert.deepEqual(equityOf({ a: 10n, b: -4n }, same("a", "b")), {
      kind: "insufficient-evidence",
      reason: "One claim is both held and owed.",
    });
  });

  it("takes one claim's least amount for low and its greatest for high (8454-R67)", () => {
    assert.deepEqual(equityOf({ a: 10n, b: 12n }, same("a", "b")), { kind: "interval", low: 10n, high: 12n });
  });

  it("gives bounds that are ordered and hold the plain sum (8454-R68)", async () => {
    const holdsSum = fc.asyncProperty(
      fc.array(fc.bigInt(-50n, 50n), { minLength: 2, maxLength: 6 }),
      async (amounts) => {
        const { low, high } = equityOf({ ...amounts });
        assert.ok(low <= sum(amounts) && sum(amounts) <= high);
      },
    );
    await fc.assert(holdsSum, { seed: 8454, numRuns: 40 });
  });

  it("never takes an unpriced position for zero (8454-R69)", () => {
    const equity = netEquity(groupClaims(["a", "b"], [distinct("a", "b")]), new Map([["a", 1n]]));
    assert.deepEqual(equity, { kind: "insufficient-evidence", reason: "A claim has no amount." });
  });

  it("enumerates nine unresolved claims, and gives up on ten (8454-R66)", () => {
    assert.deepEqual(equityOf({ ...Array(9).fill(1n) }), { kind: "interval", low: 1n, high: 9n });
    assert.equal(equityOf({ ...Array(10).fill(1n) }).kind, "insufficient-evidence");
  });

  it("discounts the terminal value with the last cash flow (8454-R71)", () => {
    assert.equal(finiteHorizonDcf([20n, 40n], parseEther("1"), 400n), 10n + 10n + 100n);
    assert.throws(() => finiteHorizonDcf([1n], parseEther("-1"), 0n), /must be above -1/);
  });

  it("refuses probabilities that are negative or do not add up to 1 (8454-R72)", () => {
    for (const probabilities of [
      ["0.5", "0.4"],
      ["1.5", "-0.5"],
    ]) {
      const scenarios = probabilities.map((probability) => ({ probability: parseEther(probability), payoff: 1n }));
      assert.throws(() => conditionalPayoff(scenarios, 0n, 1), /must add up to 1/);
    }
  });

  it("rounds a half away from zero", () => {
    assert.deepEqual(
      ["1.005", "-1.005", "1.0049"].map((amount) => roundedTo(2, parseEther(amount))),
      [101n, -101n, 100n],
    );
  });
});
