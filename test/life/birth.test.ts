import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseEther, zeroHash } from "viem";
import { ETHER, OPERATOR_GAS } from "../../core/cell/caps.ts";
import { groupPermissions } from "../../core/cell/scope.ts";
import { safetyOf } from "../../core/cell/status.ts";
import { readAnchor } from "../../core/standards/liveness/anchor.ts";
import { bearCell } from "../../features/birth/birth.ts";
import { identityOf } from "../../features/birth/identity.ts";
import { newCell } from "../../features/birth/new-cell.ts";
import { FEATURES } from "../../features/index.ts";
import { loadConfig } from "../../node/config-file.ts";
import { byRole } from "../../node/keys/roles.ts";
import { openCell } from "../../node/open.ts";
import { editFile, serveProvider } from "../support/cell.ts";
import { setBalance } from "../support/chain.ts";
import { asPublic, draft, interruptedAtEachStep, nonceOf, refusal } from "./support.ts";

const bear = ({ configPath, keys: { owner }, endpoints }, more) =>
  bearCell({ configPath, keys: { owner }, endpoints, ...more });
const open = ({ configPath, endpoints }, more) => openCell({ configPath, endpoints, features: FEATURES, ...more });

/** Another file in the same folder, with the same keys. */
async function sibling(d, name, more) {
  const configPath = join(d.dir, `${name}.json`);
  await newCell({ configPath, name, world: d.worldPath, roles: byRole((role) => d.keys[role].address), ...more });
  return { ...d, configPath };
}

describe("a new cell's file", () => {
  it("is written from a name, a world and three addresses, with the shipped skills beside it (NODE-12)", async () => {
    const d = await draft();
    const { name, world, identity, skills } = await loadConfig(d.configPath);
    assert.deepEqual([name, world, identity], ["test", d.worldPath, byRole((role) => d.keys[role].address)]);
    assert.deepEqual(readdirSync(skills.dir), ["finch-extract-verify", "foga-code", "foga-probe"]);
    assert.deepEqual(readdirSync(skills.inputDir), ["sample-filing.txt"]);
  });

  it("overwrites nothing, and is not written if it would be invalid", async () => {
    const d = await draft();
    const before = readdirSync(d.dir);
    await refusal(sibling(d, "cell.config"), /cell\.config\.json exists/);
    await refusal(sibling(d, "b", { store: d.worldPath }), /world\.json exists/);
    await refusal(sibling(d, "b", { roles: byRole(() => d.keys.owner.address) }), /three different addresses/);
    await refusal(sibling(d, "b", { world: "nowhere.json" }), /nowhere\.json does not exist/);
    assert.deepEqual(readdirSync(d.dir), before);
  });
});

describe("a birth", () => {
  it("makes a live, guarded, funded cell with the owner's key alone (NODE-13)", async () => {
    const d = await draft({ identity: { livenessWindow: 7200 } });
    const { world, chain, keys } = d;
    const written = JSON.parse(readFileSync(d.configPath, "utf8"));
    const { account, sent, isDevelopment, ...identity } = await bear(d);

    const anchor = await readAnchor(world.liveness.registry, account);
    assert.deepEqual(
      [anchor.state, anchor.livenessWindow, anchor.binding.agentId],
      ["ACTIVE", 7200n, identity.agentId],
    );
    assert.equal((await safetyOf(world.cell.account(account))).verdict, "Satisfied");
    assert.equal(await world.discovery.registry.read("backed", [identity.recordId]), true);
    assert.equal(await world.units.registry.read("controllerOf", [identity.unitId]), account);
    assert.deepEqual(await Promise.all([account, keys.operator.address].map(chain.reader.balance)), [
      parseEther("0.05"),
      parseEther("0.005"),
    ]);
    assert.ok((await chain.reader.balance(keys.guardian.address)) >= parseEther("0.001"));
    assert.deepEqual(JSON.parse(readFileSync(d.configPath, "utf8")), {
      ...written,
      identity: { ...written.identity, account },
    });

    const cell = await open(d);
    assert.deepEqual(await identityOf(cell.store), identity);
    assert.deepEqual([sent, isDevelopment], [6, true]);
    // The owner's capital and fees are not charged to the operator's budget.
    const spent = await cell.store.spending(new Date(0), new Date());
    assert.deepEqual(spent, { value: 0n, fees: 0n, reserved: { value: 0n, fees: 0n } });
    await cell.close();
  });

  it("gives the account the policy's caps, and the scope of a standalone cell (ACC-19)", async () => {
    const d = await draft({ policy: { budget: { dailyValueWei: "0.3 ETH", dailyGasWei: "0.02 ETH" } } });
    const account = d.world.cell.account((await bear(d)).account);
    assert.deepEqual(await account.read("budgetOf", [ETHER]), [parseEther("0.3"), 0n]);
    assert.deepEqual(await account.read("budgetOf", [OPERATOR_GAS]), [parseEther("0.02"), 0n]);

    const isOpen = async (group) => {
      const [{ target, selector }] = groupPermissions(d.world, [group]);
      return ((await account.read("permissionOf", [target, selector])) & 1) === 1;
    };
    const groups = ["labour", "demander", "organization-member", "organization-coordinator", "service-client"];
    assert.deepEqual(await Promise.all(groups.map(isOpen)), [true, true, false, false, false]);
  });

  it("goes on after an interruption at any step, and sends nothing twice or on a repeat (NODE-13)", async () => {
    const d = await draft();
    const { result, interruptions } = await interruptedAtEachStep(d.chain, (endpoints) => bear(d, { endpoints }));
    assert.deepEqual([interruptions, await nonceOf(d, d.keys.owner.address)], [5, 5]);
    assert.equal(await d.chain.reader.balance(result.account), parseEther("0.05"));

    assert.deepEqual(await bear(d, { capital: 1n }), { ...result, sent: 0 });
    assert.equal(await nonceOf(d, d.keys.owner.address), 5);
  });

  it("is not taken up again in another world (TX-3)", async () => {
    const d = await draft();
    const onStep = (step) => assert.doesNotMatch(step, /Giving gas/);
    await assert.rejects(bear(d, { onStep }), /Giving gas/);

    editFile(d.worldPath, { worldId: "another" });
    await refusal(bear(d), /made for world test-31337, but this run has world another/);
    assert.equal(await nonceOf(d, d.keys.owner.address), 3);
  });

  it("leaves no key in the store or in the file (TX-39)", async () => {
    const d = await draft();
    await bear(d);
    const { store } = await loadConfig(d.configPath);
    const kept = Buffer.concat([readFileSync(store), readFileSync(d.configPath)]);
    const key = d.privateKeys.owner.slice(2);
    assert.deepEqual(
      [d.keys.owner.address, key, Buffer.from(key, "hex")].map((sought) => kept.includes(sought)),
      [true, false, false],
    );
  });

  it("reads a born cell's ids from the chain when its store is lost", async () => {
    const d = await draft();
    const born = await bear(d);
    rmSync((await loadConfig(d.configPath)).store);
    assert.deepEqual(await bear(d), { ...born, sent: 0 });
  });

  it("gives one owner's second cell its own account, and the specification that the first published", async () => {
    const d = await draft();
    const first = await bear(d);
    const second = await bear(await sibling(d, "second"));
    assert.notEqual(second.account, first.account);
    assert.deepEqual(second.specification, first.specification);

    const copy = await sibling(d, "copy");
    editFile(copy.configPath, { store: "cell.sqlite" });
    await refusal(bear(copy), /holds the birth of test/, /name another store/);
  });

  it("takes the specification that the file names, and refuses what cannot be born before it sends anything", async () => {
    const { registry: _, ...safety } = (await bear(await draft())).specification;
    const d = await draft({ identity: { safety: { ...safety, contentHash: zeroHash } } });
    await refusal(bear(d), /has the hash 0x/, /Correct identity\.safety/);
    editFile(d.configPath, { identity: { safety: { ...safety, version: 2 } } });
    await refusal(bear(d), /Version 2 .* is not in this world/);
    editFile(d.configPath, { identity: { safety, livenessWindow: 10 ** 12 } });
    await refusal(bear(d), /livenessWindow/, /seconds or fewer/);
    editFile(d.configPath, { identity: { livenessWindow: undefined }, presence: { description: "x".repeat(20_000) } });
    await refusal(bear(d), /fit on chain/);
    assert.equal(await nonceOf(d, d.keys.owner.address), 0);

    editFile(d.configPath, { presence: { description: "Short." } });
    assert.equal((await bear(d)).specification.specId, safety.specId);
  });

  for (const description of ["Short.", "Long. ".repeat(1200)]) {
    it(`asks a public chain's owner for a sum that is enough, with a description of ${description.length} (NODE-27, FF-15)`, async () => {
      const d = await draft({ presence: { description } });
      const { address } = d.keys.owner;
      const endpoints = [asPublic(d.chain)];
      const { next } = await refusal(bear(d, { endpoints }), /The owner has 0 ETH and needs/, new RegExp(address));

      await setBalance(d, address, parseEther(/Send ([\d.]+) ETH/.exec(next)[1]));
      const { account } = await bear(d, { endpoints });
      assert.equal(await d.chain.reader.balance(account), parseEther("0.005"));
    });
  }

  it("refuses a well-known key in any role off a development chain", async () => {
    const d = await draft();
    editFile(d.configPath, { identity: { guardian: d.chain.wallets[3].address } });
    await refusal(bear(d, { endpoints: [asPublic(d.chain)] }), /guardian's key is a well-known development key/);
  });
});

describe("opening a cell", () => {
  let d;
  let written;
  before(async () => {
    d = await draft();
    await bear(d);
    written = JSON.parse(readFileSync(d.configPath, "utf8"));
  });
  afterEach(() => editFile(d.configPath, { rpc: undefined, ...written }));

  it("needs an account that exists, with the file's owner and operator (NODE-2)", async () => {
    const stranger = d.chain.wallets[1].address;
    for (const [identity, fault] of [
      [{ account: undefined }, /is not born yet/],
      [{ account: stranger }, /does not exist on this chain/],
      [{ owner: stranger }, /The account's owner is 0x/],
      [{ operator: stranger }, /The account's operator is 0x/],
    ]) {
      editFile(d.configPath, { identity: { ...written.identity, ...identity } });
      await refusal(open(d), fault);
    }
  });

  it("lets the guardian in, though its copy of the file names an earlier owner and operator", async () => {
    const [, owner, operator] = d.chain.wallets.map(({ address }) => address);
    editFile(d.configPath, { identity: { ...written.identity, owner, operator } });
    const cell = await open(d, { keys: { guardian: d.keys.guardian } });
    await cell.close();
    assert.equal(cell.address, written.identity.account);
  });

  it("refuses a key that is not its role's (NODE-2)", () =>
    refusal(open(d, { keys: { operator: d.keys.owner } }), /The operator's key that was loaded is that of/));

  it("refuses another cell's store, and another chain's world, with both values (NODE-2, TX-3, F18)", async () => {
    const other = await draft();
    const { account } = await bear(other);
    editFile(d.configPath, { store: (await loadConfig(other.configPath)).store });
    await refusal(open(d), new RegExp(`made for cell ${account}, but this run has cell ${written.identity.account}`));

    editFile(other.worldPath, { chainId: 1 });
    await refusal(open(other), /has chain id 1, but the endpoint's chain has 31337/);
  });

  it("reaches the file's rpc, and names it by its host alone", async () => {
    await refusal(open(d, { endpoints: undefined }), /has no rpc/);
    const server = await serveProvider(d.chain.provider);
    editFile(d.configPath, { rpc: `${server.url.replace("//", "//me:SECRET@")}/SECRET?key=SECRET` });
    const cell = await open(d, { endpoints: undefined }).finally(server.close);
    await cell.close();
    assert.deepEqual([cell.address, cell.keys], [written.identity.account, {}]);

    const { stack } = await refusal(
      open(d, { endpoints: undefined }),
      /^The endpoint 127\.0\.0\.1:\d+ does not answer/,
    );
    assert.doesNotMatch(stack, /SECRET/);
  });
});
