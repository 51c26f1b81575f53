import assert from "node:assert/strict";
import { parseEventLogs, zeroAddress, zeroHash } from "viem";
import { ETHER } from "../../core/cell/caps.ts";
import { transfer } from "../../core/chain/call.ts";
import { stateOf } from "../../core/standards/liveness/anchor.ts";
import { saltOf } from "../../core/standards/safety/binding.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { CAPITAL, DAILY_CAP, DAY, startNursery } from "./nursery.ts";

describe("a cell account's roles", () => {
  let n;
  let cell;
  before(async () => {
    n = await startNursery();
    cell = await n.bear();
  });
  rewindAfterEach(() => n.chain);

  const sweep = (by, token, amount) => by.do(cell.account.call("sweep", [token, amount]));
  const accept = (by) => by.do(cell.account.call("acceptOwnership"));
  const buy = (value = 0n) => ({ buy: n.shop.call("buy", [], { value }) });

  it("leaves administration to the owner, and announces each change (ACC-1)", async () => {
    const someone = n.heir.address;
    const changes = [
      ["transferOwnership", [someone], "OwnershipOffered"],
      ["setOperatorExpiry", [1n], "OperatorExpiryChanged"],
      ["setOperatorSigning", [true], "OperatorSigningChanged"],
      ["setPermissions", [[], true], "PermissionsChanged"],
      ["setCaps", [[{ asset: ETHER, daily: 1n }]], "CapChanged"],
      [
        "setSigningRule",
        [zeroHash, zeroHash, { isOpen: true, token: zeroAddress, amountField: 0 }],
        "SigningRuleChanged",
      ],
      ["setLivenessRegistry", [someone], "LivenessRegistryChanged"],
      ["adopt", [0n, { ...cell.binding, salt: saltOf(2n) }], "BindingPresented"],
      ["present", [0n, cell.bindingId], "BindingPresented"],
      ["proposeGuardian", [someone], "GuardianProposed"],
      ["replaceGuardian", [], "GuardianChanged"],
      ["setRecovery", [someone], "RecoveryChanged"],
      ["setOperator", [someone], "OperatorChanged"],
    ];
    for (const [name, args, event] of changes) {
      for (const by of [n.operator, n.guardian, n.recovery, n.stranger]) {
        await assertReverts(by.simulate(cell.account.call(name, args)), "NotOwner");
      }
      if (name === "replaceGuardian") await n.chain.mineAt((await n.chain.now()) + 7n * DAY);
      const { logs } = await cell.admin(name, ...args);
      assert.deepEqual(
        parseEventLogs({ abi: cell.account.abi, logs }).map(({ eventName }) => eventName),
        [event],
      );
    }
  });

  it("never has a zero recovery address (ACC-1)", async () => {
    await assertReverts(cell.admin("setRecovery", zeroAddress), "CellZeroAddress");
  });

  it("acts for the owner and the operator alone (ACC-2)", async () => {
    for (const by of [n.guardian, n.recovery, n.stranger]) {
      await assertReverts(cell.asCell(by)(buy()), "NotOperatorOrOwner");
      await assertReverts(cell.asCell(by)({ ...buy(), again: n.shop.call("buy") }), "NotOperatorOrOwner");
    }
  });

  it("exempts the owner from the allow-list, the caps and the expiry (ACC-3)", async () => {
    await cell.admin("setOperatorExpiry", 1n);
    await cell.byOwner({ pay: transfer(n.stranger.address, CAPITAL) });
    assert.deepEqual(await cell.account.read("budgetOf", [ETHER]), [DAILY_CAP, 0n]);
    assert.equal(await n.chain.reader.balance(cell.address), 0n);
  });

  it("treats an address in both roles as the owner, for as long as it is the owner (ACC-4, FF-27)", async () => {
    const pay = { pay: transfer(n.stranger.address, 1n) };
    await cell.admin("setOperator", n.owner.address);
    await cell.byOwner(pay);

    await cell.admin("transferOwnership", n.heir.address);
    await accept(n.heir);
    await assertReverts(cell.byOwner(pay), "OperatorNotAllowed");

    await n.heir.do(cell.account.call("transferOwnership", [n.owner.address]));
    await accept(n.owner);
    await cell.byOwner(pay);
  });

  it("replaces the operator and keeps its scope, spend, expiry and the identity (ACC-20, ACC-27)", async () => {
    const validUntil = (await n.chain.now()) + DAY;
    await n.chain.mineAt((validUntil / DAY) * DAY);
    await cell.admin("setOperatorExpiry", validUntil + DAY);
    await cell.byOperator(buy(DAILY_CAP - 1n));
    await cell.admin("setOperator", n.heir.address);

    await assertReverts(cell.byOperator(buy()), "NotOperatorOrOwner");
    await assertReverts(cell.asCell(n.heir)(buy(2n)), "DailyValueCapExceeded", [ETHER, 2n, 1n]);
    await cell.asCell(n.heir)({ commit: n.shop.call("commit") });
    assert.equal(await cell.account.read("operatorValidUntil"), validUntil + DAY);
    assert.equal(await stateOf(n.world.liveness.registry, cell.address), "ACTIVE");
  });

  it("changes hands only when the new owner accepts (ACC-28)", async () => {
    await cell.admin("transferOwnership", n.stranger.address);
    await cell.admin("transferOwnership", n.heir.address);
    assert.equal(await cell.account.read("owner"), n.owner.address);
    await assertReverts(accept(n.stranger), "NotPendingOwner");

    await accept(n.heir);
    assert.equal(await cell.account.read("owner"), n.heir.address);
    await assertReverts(accept(n.heir), "NotPendingOwner");
    await assertReverts(cell.admin("setOperator", n.owner.address), "NotOwner");
  });

  it("passes a recovery that was the owner's on with the ownership (ACC-28)", async () => {
    await cell.admin("setRecovery", n.owner.address);
    await cell.admin("transferOwnership", n.heir.address);
    await accept(n.heir);

    assert.equal(await cell.account.read("recovery"), n.heir.address);
    await assertReverts(sweep(n.owner, ETHER, 1n), "NotOwnerOrRecovery");
  });

  it("sweeps ether to the owner under a full stop, for the owner and the recovery address (ACC-26)", async () => {
    await cell.suspend(["full-stop"]);
    for (const by of [n.operator, n.guardian]) await assertReverts(sweep(by, ETHER, 1n), "NotOwnerOrRecovery");

    const before = await n.chain.reader.balance(n.owner.address);
    await sweep(n.recovery, ETHER, 5n);
    assert.equal(await n.chain.reader.balance(n.owner.address), before + 5n);
    await sweep(n.owner, ETHER, CAPITAL - 5n);
    assert.equal(await n.chain.reader.balance(cell.address), 0n);
  });

  it("sweeps a token that returns nothing, and fails on one that returns false (ACC-26)", async () => {
    const [silent, false_] = [await n.chain.deployMock("SilentToken"), await n.chain.deployMock("FalseToken")];
    for (const token of [silent, false_]) await n.owner.do(token.call("mint", [cell.address, 9n]));

    await sweep(n.recovery, silent.address, 9n);
    assert.equal(await silent.read("balanceOf", [n.owner.address]), 9n);
    await assertReverts(sweep(n.recovery, false_.address, 9n), "SafeERC20FailedOperation", [false_.address]);
  });

  it("accepts ether cheaply, ERC-721 and ERC-1155 tokens, even when stopped (ACC-25, 8468-R96)", async () => {
    const { registry } = n.world.identity;
    await cell.suspend(["full-stop"]);

    await n.stranger.do({ ...transfer(cell.address, 1n), gas: 25_000n });
    const { agentId } = registry.event("Registered", await n.stranger.do(registry.call("register", [])));
    await n.stranger.do(registry.call("safeTransferFrom", [n.stranger.address, cell.address, agentId]));
    await n.stranger.do(n.shop.call("offerItems", [cell.address]));

    assert.equal(await registry.read("ownerOf", [agentId]), cell.address);
    const ids = ["0x01ffc9a7", "0x1626ba7e", "0x150b7a02", "0x4e2312e0", "0xffffffff"];
    assert.deepEqual(await Promise.all(ids.map((id) => cell.account.read("supportsInterface", [id]))), [
      true,
      true,
      true,
      true,
      false,
    ]);
  });
});
