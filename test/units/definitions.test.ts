import assert from "node:assert/strict";
import { zeroAddress } from "viem";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { keccakJcs } from "../../core/formats/json.ts";
import { accountRef } from "../../core/formats/references.ts";
import { claimsIn } from "../../core/standards/units/claims.ts";
import { readUnitTree } from "../../core/standards/units/containment.ts";
import { accountsOf, cellUnit, skillUnit, swarmUnit } from "../../core/standards/units/definitions.ts";
import { elementId } from "../../core/standards/units/identifiers.ts";
import { publishVersion, readUnit, registeredUnitIds, registerUnit } from "../../core/standards/units/units.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { describePublished } from "../support/vectors.ts";
import { HASH, registered, schemaErrors, startUnits } from "./support.ts";

describe("ERC-8454 unit definitions", () => {
  let chain, units, chainId, alice, bob, treasury, members;

  const cellOf = (wallet, name = "Cell") => cellUnit({ chainId, account: wallet.address, name });
  const swarmOf = (members, changes) =>
    swarmUnit({
      chainId,
      name: "Swarm",
      controller: alice.address,
      account: treasury.address,
      registry: units.registry.address,
      members,
      ...changes,
    });
  const everyKind = () => [
    cellOf(alice),
    skillUnit({ chainId, name: "probe", controller: alice.address, token: bob.address, tokenId: 1n }),
    swarmOf(members),
    swarmOf([]),
  ];
  async function registeredRaw(hash, uri, contains = []) {
    const [unitId] = registeredUnitIds(
      units,
      await alice.do(units.registry.call("registerUnit", [alice.address, hash, uri, contains])),
    );
    return { unitId, version: 1 };
  }

  before(async () => {
    ({ chain, units } = await startUnits());
    ({ chainId } = chain.reader);
    [, alice, bob, treasury] = chain.wallets;
    members = [];
    for (const wallet of [alice, bob])
      members.push({ ...(await registered(units, wallet, cellOf(wallet))), account: wallet.address });
  });
  rewindAfterEach(() => chain);

  describePublished("against the published schema", () => {
    it("fit it, with amounts as strings and ports by template (8454-R37, 8454-R38, 8454-R51)", () => {
      for (const definition of everyKind()) assert.deepEqual(schemaErrors("unit-definition", definition), []);
      assert.notDeepEqual(schemaErrors("unit-definition", { ...cellOf(alice), extra: 1 }), []);
    });
  });

  it("relate only their own elements, each listed once (8454-R43, 8454-R46)", () => {
    for (const { elements, relations } of everyKind()) {
      const ids = elements.map(elementId);
      assert.equal(new Set(ids).size, ids.length);
      for (const end of relations.flatMap(({ from, to, elements }) => elements ?? [from, to])) {
        assert.ok(end === "unit" || ids.includes(end));
      }
    }
    assert.throws(() => swarmOf([members[0], members[0]]), /would list the unit auf:.*:1@1 twice/);
    assert.throws(() => cellOf(alice, " "), { message: "A unit needs a name." });
  });

  it("are not registered with a relation that breaks a rule (8454-R43, 8454-R46, 8454-R47, 8454-R49)", () => {
    const cell = cellOf(alice);
    const [agent, money] = cell.elements.map(elementId);
    const owns = { type: "owns", from: "unit", to: agent };
    const same = { type: "same-claim", from: agent, to: money, basis: ["a deed"] };
    const faulty = [
      [{ ...owns, to: HASH }, /an end that is not its own element/],
      [{ ...same, from: "unit" }, /an end that is not its own element/],
      [{ ...same, basis: [] }, /has no basis/],
      [{ type: "owns", elements: [agent, money] }, /a list of elements that it may not have/],
      [{ ...owns, type: "contains", from: money }, /does not start at the unit/],
      ...["1.01", "3/2", "1/0", 0.5].map((share) => [{ ...owns, share }, /a share that is not from 0 to 1/]),
    ];
    for (const [relation, fault] of faulty)
      assert.throws(() => registerUnit(units, { ...cell, relations: [relation] }), fault);
    assert.throws(() => registerUnit(units, { ...cell, elements: [...cell.elements, cell.elements[0]] }), /twice/);
    assert.equal(registerUnit(units, { ...cell, relations: [same, { ...owns, share: "2/3" }] }).value, 0n);
  });

  it("name their elements by CAIP ids and unit references (8454-R44)", () => {
    for (const { ref } of everyKind().flatMap(({ elements }) => elements))
      assert.match(ref, /^(auf:)?eip155:\d+(:|\/erc721:)0x[0-9a-f]{40}(\/\d+|:\d+@\d+)?$/);
  });

  it("leave a tree incomplete where the chain has them contain something else (8454-R47)", async () => {
    const definition = swarmOf(members);
    const tree = await readUnitTree(
      units,
      await registeredRaw(keccakJcs(definition), inlineUri(definition), [members[0]]),
    );
    assert.deepEqual([tree.complete, tree.units[0].faults], [false, ["the chain has it contain other units"]]);
  });

  it("put on chain the controller and the pinned units that they state (8454-R47)", async () => {
    const definition = swarmOf(members);
    const swarm = await registered(units, bob, definition);

    assert.deepEqual(await readUnit(units, swarm), {
      ...swarm,
      controller: alice.address,
      boundaryHash: keccakJcs(definition),
      contains: members.map(({ unitId, version }) => ({ unitId, version })),
      definition,
    });
    const frozen = await registered(units, bob, { ...definition, authorities: { definitionController: "none" } });
    assert.equal((await readUnit(units, frozen)).controller, zeroAddress);
  });

  it("cannot contain a unit of another registry, or name a controller on another chain (8454-R48)", () => {
    assert.throws(
      () => registerUnit(units, swarmOf(members, { registry: bob.address })),
      /only versions of units in its own registry/,
    );
    assert.throws(() => registerUnit(units, swarmOf([], { chainId: 1 })), /is not an account on chain 31337/);
  });

  it("give a swarm its own account and not its members' or its controller's (8454-R75)", () => {
    assert.deepEqual(accountsOf(swarmOf(members)), [accountRef(chainId, treasury.address)]);
  });

  it("leave no pair of a swarm's treasuries unresolved (8454-R49, 8454-R77)", async () => {
    const tree = await readUnitTree(units, await registered(units, alice, swarmOf(members)));
    const [swarm, ...cells] = tree.units.map(({ definition }) => definition);

    const { groups, unresolved } = claimsIn([swarm, ...cells]);
    assert.deepEqual([groups.length, unresolved.length, tree.complete], [3, 0, true]);
    assert.equal(claimsIn(cells).unresolved.length, 1);
  });

  it("are unread where the hash differs, the version is unknown or an extension is required (8454-R37, 8454-R42)", async () => {
    const definitionOf = async (document, hash = keccakJcs(document)) =>
      (await readUnit(units, await registeredRaw(hash, inlineUri(document)))).definition;
    const extended = (required) => ({ ...cellOf(alice), extensions: { "x:other:thing": { required } } });

    assert.equal(await definitionOf(cellOf(alice), HASH), null);
    assert.equal(await definitionOf({ ...cellOf(alice), auf: "2.0" }), null);
    assert.equal(await definitionOf(extended(true)), null);
    assert.deepEqual(await definitionOf(extended(false)), extended(false));
  });

  it("are expanded by their pinned versions, never the latest (8454-R73)", async () => {
    const swarm = await registered(units, alice, swarmOf(members));
    await alice.do(publishVersion(units, members[0].unitId, cellOf(alice, "Renamed")));

    const tree = await readUnitTree(units, swarm);
    assert.deepEqual(
      tree.units.map(({ definition }) => definition.unit.name),
      ["Swarm", "Cell", "Cell"],
    );
    assert.equal((await readUnit(units, { ...members[0], version: 2 })).definition.unit.name, "Renamed");
  });

  it("are read once each however a tree fans out, and only as far as the limits (8454-R74)", async () => {
    let root = members[0];
    for (let depth = 0; depth < 6; depth++) {
      const definition = swarmOf([{ ...root, account: alice.address }]);
      root = await registeredRaw(keccakJcs(definition), inlineUri(definition), [root, root, root]);
    }
    const extentOf = async (limits) => {
      const tree = await readUnitTree(units, root, limits);
      return [tree.units.length, tree.complete];
    };

    assert.deepEqual(await extentOf(), [7, true]);
    assert.deepEqual(await extentOf({ maxDepth: 2 }), [3, false]);
    assert.deepEqual(await extentOf({ maxLinks: 4 }), [2, false]);
  });
});
