import assert from "node:assert/strict";
import * as fc from "fast-check";
import { numberToHex, toFunctionSelector, zeroAddress, zeroHash } from "viem";
import { ETHER, OPERATOR_GAS } from "../../core/cell/caps.ts";
import { Permit, permit } from "../../core/cell/permissions.ts";
import { birthPermissions, groupPermissions, SCOPE_GROUPS } from "../../core/cell/scope.ts";
import { permissionsOf } from "../../core/cell/status.ts";
import { resultOf, transfer } from "../../core/chain/call.ts";
import { BACKING_REGISTRY } from "../../core/standards/liveness/registries.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { DAILY_CAP, DAY, GAS_CAP, startNursery } from "./nursery.ts";

const TOKEN_CAP = 100n;

const ASSET_SELECTORS = [
  "transfer(address,uint256)",
  "transferFrom(address,address,uint256)",
  "safeTransferFrom(address,address,uint256)",
  "safeTransferFrom(address,address,uint256,bytes)",
  "safeTransferFrom(address,address,uint256,uint256,bytes)",
  "safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)",
  "approve(address,uint256)",
  "setApprovalForAll(address,bool)",
  "increaseAllowance(address,uint256)",
  "permit(address,address,uint256,uint256,uint8,bytes32,bytes32)",
].map((signature) => toFunctionSelector(signature));

describe("an operator's scope", () => {
  let n;
  let cell;
  let tokens;
  let midnight;
  before(async () => {
    n = await startNursery();
    tokens = {
      plain: await n.chain.deployMock("PlainToken"),
      silent: await n.chain.deployMock("SilentToken"),
      uncapped: await n.chain.deployMock("PlainToken"),
    };
    cell = await n.bear({
      tokenCaps: [tokens.plain, tokens.silent].map(({ address }) => ({ asset: address, daily: TOKEN_CAP })),
    });
    for (const token of Object.values(tokens)) await n.owner.do(token.call("mint", [cell.address, 1000n]));

    // No test may straddle the day's end by chance.
    midnight = ((await n.chain.now()) / DAY + 2n) * DAY;
    await n.chain.mineAt(midnight - DAY);
  });
  rewindAfterEach(() => n.chain);

  const buy = (value = 0n) => n.shop.call("buy", [], { value });
  const raw = (to, data, value = 0n) => ({ raw: { to, data, value, links: [] } });
  const open = (target, selector, enabled = true) =>
    cell.admin("setPermissions", [{ target, selector, flags: Permit.open }], enabled);
  const spent = async (asset) => (await cell.account.read("budgetOf", [asset]))[1];

  it("is tested in order: expiry, forbidden selector, allow-list, cap, gate (ACC-15)", async () => {
    const tooMuch = DAILY_CAP + 1n;
    await cell.suspend(["full-stop"]);

    await assertReverts(cell.byOperator({ buy: buy() }), "BindingNotSatisfied");
    await assertReverts(cell.byOperator({ buy: buy(tooMuch) }), "DailyValueCapExceeded");
    await assertReverts(cell.byOperator(raw(n.shop.address, "0x12345678", tooMuch)), "OperatorNotAllowed");
    await assertReverts(cell.byOperator(raw(n.shop.address, ASSET_SELECTORS[0], tooMuch)), "OperatorAssetSelector");
    await cell.admin("setOperatorExpiry", 1n);
    await assertReverts(cell.byOperator(raw(n.shop.address, ASSET_SELECTORS[0], tooMuch)), "OperatorExpired");
  });

  it("lasts through its last second, or for ever if that is zero (ACC-16)", async () => {
    const brief = await n.bear({ salt: 1n, operatorValidUntil: midnight });
    await n.chain.nextAt(midnight);
    await brief.byOperator({ buy: buy() });
    await assertReverts(brief.byOperator({ buy: buy() }), "OperatorExpired", [midnight]);

    await brief.admin("setOperatorExpiry", 0n);
    await brief.byOperator({ buy: buy() });
  });

  describe("the allow-list", () => {
    it("passes only what the owner has opened, plain transfers included (ACC-17)", async () => {
      const pay = { pay: transfer(n.stranger.address, 1n) };
      await assertReverts(cell.byOperator(pay), "OperatorNotAllowed", [n.stranger.address, "0x00000000"]);
      await open(n.stranger.address, "0x00000000");
      await cell.byOperator(pay);
      await assertReverts(cell.byOperator({ pay: transfer(n.heir.address, 1n) }), "OperatorNotAllowed");
      await open(n.stranger.address, "0x00000000", false);
      await assertReverts(cell.byOperator(pay), "OperatorNotAllowed");
    });

    it("does not take a pair's class for an opening (ACC-17)", async () => {
      await cell.admin("setPermissions", permit(n.shop, ["commit", "unwind"], Permit.open), false);
      for (const name of ["commit", "unwind"]) {
        await assertReverts(cell.byOperator({ call: n.shop.call(name) }), "OperatorNotAllowed");
      }
    });

    it("keeps each pair's flags apart through any series of changes (ACC-14, ACC-17)", async () => {
      const selectors = [0, 0xffffffff, ...Array.from({ length: 15 }, (_, i) => 2 ** i)].map((id) =>
        numberToHex(id, { size: 4 }),
      );
      const entry = fc.record({ selector: fc.constantFrom(...selectors), flags: fc.nat(255) });
      const changes = fc.array(fc.tuple(fc.array(entry, { maxLength: 30, size: "max" }), fc.boolean()), {
        minLength: 2,
        maxLength: 4,
      });
      let targets = 1000;

      const matchesModel = fc.asyncProperty(changes, async (series) => {
        const target = numberToHex(targets++, { size: 20 });
        const model = Object.fromEntries(selectors.map((selector) => [selector, 0]));
        for (const [entries, enabled] of series) {
          await cell.admin(
            "setPermissions",
            entries.map((change) => ({ target, ...change })),
            enabled,
          );
          for (const { selector, flags } of entries)
            model[selector] = 7 & (enabled ? model[selector] | flags : model[selector] & ~flags);
        }
        const stored = await Promise.all(
          selectors.map((selector) => cell.account.read("permissionOf", [target, selector])),
        );
        assert.deepEqual(stored, Object.values(model));
      });
      await fc.assert(matchesModel, { seed: 17, numRuns: 15 });
    });

    it("can be listed by anyone, as it stands now (ACC-14)", async () => {
      const born = birthPermissions(n.world, cell.address, n.settings.groups);
      await cell.admin(
        "setPermissions",
        permit(n.shop, ["buy", "commit", "note", "refuse", "collect", "relay"], Permit.open),
        false,
      );

      assert.deepEqual(await permissionsOf(cell.account), [
        ...born,
        ...permit(n.shop, ["commit"], Permit.commitment),
        ...permit(n.shop, ["unwind"], Permit.open | Permit.derisk),
      ]);
    });

    it("can never hold a transfer or an approval (ACC-18)", async () => {
      for (const selector of ASSET_SELECTORS) {
        await assertReverts(open(tokens.plain.address, selector), "OperatorAssetSelector", [selector]);
        await assertReverts(cell.byOperator(raw(tokens.plain.address, selector)), "OperatorAssetSelector", [selector]);
      }
    });

    it("can never hold the safety registry or the account's own administration", async () => {
      const reserved = [
        n.world.safety.bindings.call("terminate", [cell.bindingId, zeroHash]),
        cell.account.call("setOperator", [n.stranger.address]),
        cell.account.call("acceptOwnership"),
        cell.account.call("execute", [n.stranger.address, 1n, "0x"]),
      ];
      for (const call of reserved) {
        const pair = [call.to, call.data.slice(0, 10)];
        await assertReverts(open(...pair), "OperatorReservedCall", pair);
        await assertReverts(cell.byOperator({ call }), "OperatorReservedCall", pair);
      }
    });
  });

  describe("the caps", () => {
    it("count ether over a batch and a UTC day (ACC-14, ACC-19)", async () => {
      await assertReverts(cell.byOperator({ one: buy(DAILY_CAP), two: buy(1n) }), "DailyValueCapExceeded", [
        ETHER,
        1n,
        0n,
      ]);
      await cell.byOperator({ one: buy(DAILY_CAP - 1n), two: buy(1n) });
      assert.equal(await spent(ETHER), DAILY_CAP);

      await n.chain.nextAt(midnight - 1n);
      await assertReverts(cell.byOperator({ buy: buy(1n) }), "DailyValueCapExceeded");
      await n.chain.nextAt(midnight);
      await cell.byOperator({ buy: buy(2n) });
      assert.equal(await spent(ETHER), 2n);
    });

    it("let nothing leave at zero, or when lowered under the day's spend (ACC-19)", async () => {
      await cell.byOperator({ buy: buy(5n) });
      for (const daily of [4n, 0n]) {
        await cell.admin("setCaps", [{ asset: ETHER, daily }]);
        await assertReverts(cell.byOperator({ buy: buy(1n) }), "DailyValueCapExceeded", [ETHER, 1n, 0n]);
      }
      await cell.byOperator({ buy: buy() });
    });

    it("give the operator gas from a budget of its own (ACC-19)", async () => {
      const topUp = (amount) => ({ topUp: cell.account.call("topUpOperator", [amount]) });
      const before = await n.chain.reader.balance(n.operator.address);
      const [{ gasUsed, effectiveGasPrice }] = (await cell.byOperator(topUp(GAS_CAP))).receipts;

      assert.equal(await n.chain.reader.balance(n.operator.address), before + GAS_CAP - gasUsed * effectiveGasPrice);
      assert.equal(await spent(ETHER), 0n);
      await assertReverts(cell.byOperator(topUp(1n)), "DailyValueCapExceeded", [OPERATOR_GAS, 1n, 0n]);
      await assertReverts(n.operator.do(topUp(0n).topUp), "NotThroughExecute");
    });

    it("give gas while de-risking is allowed, but not under a full stop (ACC-19)", async () => {
      const topUp = { topUp: cell.account.call("topUpOperator", [1n]) };
      await cell.suspend(["derisk-only"]);
      await cell.byOperator(topUp);
      await cell.suspend(["full-stop"]);
      await assertReverts(cell.byOperator(topUp), "BindingNotSatisfied");
    });

    it("burn no gas money when there is no operator", async () => {
      await cell.admin("setOperator", zeroAddress);
      await assertReverts(cell.byOwner({ topUp: cell.account.call("topUpOperator", [1n]) }), "CellZeroAddress");
    });
  });

  describe("a token spend", () => {
    const spend = (token, allowance, amount = allowance) => ({
      approve: token.call("approve", [n.shop.address, allowance]),
      collect: n.shop.call("collect", [token.address, cell.address, amount]),
    });
    const allowanceIn = (token) => token.read("allowance", [cell.address, n.shop.address]);

    it("is charged what left, and leaves no allowance, with USDT's habits too (ACC-19)", async () => {
      await cell.byOwner({ standing: tokens.silent.call("approve", [n.shop.address, 1n]) });
      for (const token of [tokens.plain, tokens.silent]) {
        await cell.byOperator(spend(token, 80n, 30n));
        assert.deepEqual(
          [await token.read("balanceOf", [n.shop.address]), await spent(token.address), await allowanceIn(token)],
          [30n, 30n, 0n],
        );

        await assertReverts(cell.byOperator(spend(token, 71n, 1n)), "DailyValueCapExceeded", [token.address, 71n, 70n]);
        await cell.byOperator(spend(token, 70n));
        assert.equal(await spent(token.address), TOKEN_CAP);
      }
    });

    it("cannot be stretched by a linked amount (ACC-2, ACC-19)", async () => {
      const ticket = buy();
      const calls = { ticket, ...spend(tokens.plain, TOKEN_CAP, resultOf(ticket, "uint", assert.fail)) };
      await assertReverts(cell.byOperator(calls), "ERC20InsufficientAllowance", [n.shop.address, TOKEN_CAP, 101n]);
    });

    it("of a token without a cap is the owner's alone (ACC-3, ACC-19)", async () => {
      const { uncapped } = tokens;
      await assertReverts(cell.byOperator(spend(uncapped, 1n)), "DailyValueCapExceeded", [uncapped.address, 1n, 0n]);
      await cell.byOwner(spend(uncapped, 900n, 500n));
      assert.deepEqual([await uncapped.read("balanceOf", [cell.address]), await allowanceIn(uncapped)], [500n, 0n]);
    });

    it("cannot approve anyone but the contract that is called (ACC-18)", async () => {
      const approve = tokens.plain.call("approve", [n.stranger.address, 1n]);
      await assertReverts(cell.byOperator({ approve, buy: buy() }), "OperatorAssetSelector");
    });

    it("cannot leave an approval on an ERC-721, even one that was given a cap (ACC-18)", async () => {
      const { registry } = n.world.identity;
      const { agentId } = registry.event(
        "Registered",
        await cell.byOperator({ register: registry.call("register", []) }),
      );
      await cell.admin("setCaps", [{ asset: registry.address, daily: TOKEN_CAP }]);

      await assertReverts(
        cell.byOperator({ approve: registry.call("approve", [n.shop.address, agentId]), buy: buy() }),
        "Unknown",
        ["0x"],
      );
      assert.equal(await registry.read("getApproved", [agentId]), zeroAddress);
    });
  });

  describe("the named groups", () => {
    const everywhere = { addresses: new Proxy({}, { get: () => n.shop.address }) };

    it("name functions that exist, and that the account lets be opened (ACC-18)", async () => {
      for (const group of SCOPE_GROUPS) assert.notEqual(groupPermissions(everywhere, [group]).length, 0);
      await cell.admin("setPermissions", birthPermissions(everywhere, cell.address, SCOPE_GROUPS), true);
    });

    it("cannot end the identity or give it away (ACC-21)", async () => {
      const { registry } = n.world.liveness;
      const widest = await n.bear({ salt: 1n, groups: SCOPE_GROUPS });

      const acts = [
        registry.call("retire", [zeroAddress]),
        registry.call("unbind"),
        n.world.identity.registry.call("unsetAgentWallet", [1n]),
      ];
      for (const act of acts) await assertReverts(widest.byOperator({ act }), "OperatorNotAllowed");
      await widest.byOperator({ heartbeat: registry.call("heartbeat") });
    });

    it("give a backing liveness registry the primary one's entries, and skip what the world lacks", () => {
      const { registry } = n.world.liveness;
      const backed = { addresses: { "8434/AIDRegistry": registry.address, [BACKING_REGISTRY]: n.shop.address } };
      const entries = (address) =>
        permit(
          { abi: registry.abi, address },
          ["bind", "heartbeat", "setDocumentURI", "setLivenessWindow"],
          Permit.open,
        );

      assert.deepEqual(groupPermissions(backed, SCOPE_GROUPS), [
        ...entries(registry.address),
        ...entries(n.shop.address),
      ]);
    });
  });
});
