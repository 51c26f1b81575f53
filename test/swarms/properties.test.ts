import assert from "node:assert/strict";
import * as fc from "fast-check";
import { hashTypedData, numberToHex } from "viem";
import { sum } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { formSwarm } from "../../core/flows/swarm.ts";
import { amendment } from "../../core/flows/swarm-proposals.ts";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { jcs } from "../../core/formats/json.ts";
import { draftSwarm } from "../../core/standards/swarms/draft.ts";
import { joinTypedData, WORKER } from "../../core/standards/swarms/identifiers.ts";
import { amendPack } from "../../core/standards/swarms/pack.ts";
import { readCharter } from "../../core/standards/swarms/swarm.ts";
import { tenderTeam } from "../../core/standards/swarms/tender-team.ts";
import { commitmentOf, MAX_MEMBERS, shareOf, sharesIn } from "../../features/swarms/shares.ts";
import { address, bytes32, holdsFor, prose, uint } from "../support/arbitraries.ts";
import { hive, inHive, swarmAt } from "./support.ts";

const seconds = fc.bigInt({ min: 1n, max: 2n ** 63n - 1n });

const design = fc.record({
  tokenId: uint(256),
  charter: prose,
  workers: fc.tuple(fc.nat(9), fc.nat(9)).map(([min, spare]) => ({ min, max: spare && min + spare })),
  phase: fc.record({
    name: fc.string({ unit: "binary", maxLength: 8 }),
    boundary: fc.constantFrom("OPEN", "GATED", "CLOSED"),
    inputWindow: fc.option(fc.nat(), { nil: undefined }),
  }),
  fields: fc.record({
    maxDuration: seconds,
    settlementWindow: seconds,
    commitment: fc.record({ costs: fc.array(prose, { maxLength: 2 }) }, { noNullPrototype: true }),
    contributions: fc.constantFrom("DISABLED", "MEMBERS", "OPEN"),
  }),
});

async function formed({ phase, fields, ...team }) {
  const amender = { adapter: hive.boss.address, rule: "At will." };
  const base = tenderTeam(hive.world, { ...team, eligibility: hive.moody.address, amender });
  const draft = draftSwarm({ ...base, ...fields, phases: [{ ...base.phases[0], ...phase }] });
  const id = await runFlow("", formSwarm(hive.boss.actor, hive.world.swarms, draft));
  return { ...draft, swarm: swarmAt(id), charter: (fetched) => readCharter(hive.world.swarms, id, fetched) };
}

inHive("the swarm client, on any input", () => {
  const usual = { tokenId: 7n, charter: "Be kind.", workers: { min: 1, max: 2 } };

  it("drafts a swarm that the registry takes, and reads its charter back through an amendment (8447-R9, 8447-R141, 8447-R143)", () =>
    holdsFor(12, [design, prose], async (drawn, wording) => {
      const { spec, pack, swarm, charter } = await formed(drawn);
      assert.deepEqual(await swarm.read("specOf"), spec);
      assert.equal(jcs(await charter()), jcs(pack));

      const next = amendPack(pack, { charter: wording, commitment: { liabilities: [wording] } });
      await hive.boss.do(amendment(hive.world.swarms, swarm.id, next).call);
      assert.equal(jcs(await charter()), jcs(next));
    }));

  it("signs the join that the registry checks (8447-R71)", () =>
    holdsFor(15, [bytes32, address, bytes32, bytes32, uint(256)], async (...args) => {
      const [swarmId, account, roleId, charterHash, deadline] = args;
      const join = { swarmId, account, roleId, charterHash, deadline, seatEpoch: 0n, phase: 0 };
      assert.equal(
        hashTypedData(joinTypedData(hive.world.chainId, hive.registry.address, join)),
        await hive.registry.read("joinDigest", args),
      );
    }));

  it("refuses, with a message, a charter with anything else in any of its places (8447-R140, 8447-R146)", async () => {
    const { pack, charter } = await formed(usual);
    const place = fc.constantFrom(...Object.keys(pack), WORKER);
    await holdsFor(40, [place, fc.jsonValue({ maxDepth: 2 })], async (name, garbage) => {
      fc.pre(jcs(garbage) !== jcs(pack[name] ?? null));
      await assert.rejects(charter({ ...pack, [name]: garbage }), FogaError);
    });
  });

  it("refuses, with a message, a URI that carries no pack, or one that has no hash", async () => {
    const { pack, swarm, charter } = await formed(usual);
    const carrying = (text) => `data:application/json,${encodeURIComponent(text)}`;
    const committedTo = (text) => carrying(jcs({ ...pack, commitment: { note: "here" } }).replace('"here"', text));
    const refuses = async (uri) => {
      await swarm.do(hive.boss, "setCharterURI", uri);
      await assert.rejects(charter(), FogaError);
    };

    for (const text of ['"\\ud800"', "1e999"]) await refuses(committedTo(text));
    await refuses(committedTo("0").replace("%22note%22%3A0", `%22note%22%3A${"[".repeat(9000)}${"]".repeat(9000)}`));
    await holdsFor(15, [fc.oneof(prose, prose.map(carrying), fc.jsonValue().map(inlineUri))], refuses);
  });
});

describe("a swarm's shares, on any input", () => {
  const share = fc.record(
    { account: address, weight: fc.integer({ min: 1, max: 1_000_000 }) },
    { noNullPrototype: true },
  );
  const shares = fc.uniqueArray(share, { selector: ({ account }) => account, minLength: 1, maxLength: MAX_MEMBERS });
  const readBack = (named) => sharesIn({ commitment: JSON.parse(jcs(commitmentOf(named, ""))) });

  it("are read back by address, and paid by weight with the remainder to the lowest", () =>
    holdsFor(50, [shares, uint(128)], (named, total) => {
      const byAddress = named.toSorted((a, b) => Number(BigInt(a.account) - BigInt(b.account)));
      assert.deepEqual(readBack(named), byAddress);
      assert.deepEqual(sharesIn({ commitment: commitmentOf(named, "") }), byAddress);

      const whole = sum(named.map(({ weight }) => BigInt(weight)));
      const others = byAddress.slice(1).map(({ weight }) => (total * BigInt(weight)) / whole);
      assert.deepEqual(
        byAddress.map(({ account }) => shareOf(account, total, byAddress)),
        [total - sum(others), ...others],
      );
      assert.equal(shareOf(WORKER, total, byAddress), 0n);
    }));

  it("are not read from weights that are empty, too many, out of range or spelled twice", () => {
    const account = (n) => numberToHex(n + 10, { size: 20 });
    const crowd = (length) => Object.fromEntries(Array.from({ length }, (_, n) => [account(n), 1]));
    const read = (weights) => sharesIn({ commitment: { allocation: [{ params: { weights } }] } });
    const misweighed = [0, -1, 0.5, 1_000_001, "1"].map((weight) => ({ [account(0)]: weight }));
    const twice = { ...crowd(1), [account(0).replace("a", "A")]: 1 };
    for (const weights of [undefined, {}, crowd(MAX_MEMBERS + 1), twice, ...misweighed])
      assert.equal(read(weights), null);
    assert.equal(read(crowd(MAX_MEMBERS)).length, MAX_MEMBERS);
  });
});
