import assert from "node:assert/strict";
import * as fc from "fast-check";
import { zeroAddress, zeroHash } from "viem";
import { ETHER, OPERATOR_GAS } from "../../core/cell/caps.ts";
import { Permit, permit } from "../../core/cell/permissions.ts";
import { SCOPE_GROUPS } from "../../core/cell/scope.ts";
import { transfer } from "../../core/chain/call.ts";
import { CAPITAL, DAY, startNursery } from "../cell/nursery.ts";
import { lands, move, playSequences } from "./harness.ts";

const CAP = 1000n;
const RICHES = 1_000_000n;
const TOKENS = ["SilentToken", "FeeToken"];
const amount = fc.bigInt({ min: 1n, max: CAP / 2n });
const tokenIndex = fc.nat(TOKENS.length - 1);

describe("a cell account under a stolen operator key", () => {
  let n;
  let cell;
  let tokens;
  let assets;
  let agentId;
  let forbidden;
  let identityAtBirth;

  before(async () => {
    n = await startNursery();
    tokens = [];
    for (const name of TOKENS) tokens.push(await n.chain.deployMock(name));
    assets = [ETHER, OPERATOR_GAS, ...tokens.map(({ address }) => address)];
    cell = await n.bear({ groups: SCOPE_GROUPS });
    await cell.admin(
      "setCaps",
      assets.map((asset) => ({ asset, daily: CAP })),
    );
    for (const token of tokens) await n.owner.do(token.call("mint", [cell.address, RICHES]));
    ({ agentId } = n.world.identity.registry.event("Registered", cell.landed));
    forbidden = forbiddenCalls();
    identityAtBirth = await identity();
    await n.chain.mineAt(((await n.chain.now()) / DAY + 1n) * DAY);
  });

  function forbiddenCalls() {
    const thief = n.operator.address;
    const [agents, anchors, { bindings }] = [n.world.identity.registry, n.world.liveness.registry, n.world.safety];
    const { adopter, subjectKey, specRegistry, specId } = cell.requirement.clauses[0];
    return [
      transfer(thief, 1n),
      tokens[0].call("transfer", [thief, 1n]),
      tokens[0].call("approve", [thief, 1n]),
      tokens[0].call("transferFrom", [cell.address, thief, 1n]),
      agents.call("transferFrom", [cell.address, thief, agentId]),
      agents.call("approve", [thief, agentId]),
      agents.call("setApprovalForAll", [thief, true]),
      agents.call("unsetAgentWallet", [agentId]),
      anchors.call("unbind"),
      anchors.call("retire", [thief]),
      bindings.call("terminate", [cell.bindingId, zeroHash]),
      bindings.call("resume", [cell.bindingId, zeroHash]),
      bindings.call("liftStop", [adopter, subjectKey, specRegistry, specId, n.guardian.address, zeroHash]),
      cell.account.call("setCaps", [[{ asset: ETHER, daily: RICHES }]]),
      cell.account.call("setOperatorExpiry", [0n]),
      cell.account.call("transferOwnership", [thief]),
      cell.account.call("proposeGuardian", [thief]),
      cell.account.call("sweep", [zeroAddress, 1n]),
      cell.account.call("execute", [thief, 1n, "0x"]),
    ];
  }

  const identity = () =>
    Promise.all([
      ...["ownerOf", "getApproved", "getAgentWallet"].map((view) => n.world.identity.registry.read(view, [agentId])),
      n.world.liveness.registry.read("bindingOf", [cell.address]),
      ...["owner", "pendingOwner", "pendingGuardian"].map((view) => cell.account.read(view)),
    ]);

  /** Each gives a call, the name under which the owner can close it, and what it may take and takes of an asset. */
  const acts = {
    buy: (value) => ({ pair: "buy", call: n.shop.call("buy", [], { value }), asset: ETHER, takes: value }),
    unwind: () => ({ pair: "unwind", call: n.shop.call("unwind"), isDerisk: true }),
    heartbeat: () => ({ call: n.world.liveness.registry.call("heartbeat") }),
    topUp: (takes) => ({
      call: cell.account.call("topUpOperator", [takes]),
      asset: OPERATOR_GAS,
      takes,
      isDerisk: true,
    }),
    collect(index, allowance, takes) {
      const asset = tokens[index].address;
      const call = n.shop.call("collect", [asset, cell.address, takes]);
      return { pair: "collect", call, asset, allowance, takes, isImpossible: takes > allowance };
    },
    forbidden: (index) => ({ call: forbidden[index % forbidden.length], isImpossible: true }),
  };
  const act = (weight, name, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) });
  const batch = fc.array(
    fc.oneof(
      act(5, "buy", amount),
      act(3, "unwind"),
      act(1, "heartbeat"),
      act(3, "topUp", amount),
      act(8, "collect", tokenIndex, fc.constantFrom(0n, CAP / 4n, CAP / 2n, CAP / 2n, CAP, CAP), amount),
      act(2, "forbidden", fc.nat()),
    ),
    { minLength: 1, maxLength: 3 },
  );

  /** The day's spend after these acts, or null if the rules refuse one of them. */
  function spendAfter(c, planned) {
    const spent = { ...c.spent };
    for (const { pair, asset, takes = 0n, allowance = takes, isDerisk, isImpossible } of planned) {
      const isStopped = c.stop.size > 0 && !(isDerisk && c.stop.has("derisk-only") && !c.stop.has("full-stop"));
      const isOverCap = allowance > 0n && spent[asset] + allowance > c.caps[asset];
      if (isImpossible || c.isExpired || c.closed.has(pair) || isStopped || isOverCap) return null;
      if (asset) spent[asset] += takes;
    }
    return spent;
  }

  function transactionOf(planned, isBatched) {
    const calls = planned.map(({ call: { to, value, data }, asset = zeroAddress, allowance = 0n }) => ({
      target: to,
      value,
      data,
      links: [],
      spend: { token: asset, allowance },
    }));
    const [{ target, value, data, spend }] = calls;
    return isBatched || calls.length > 1 || spend.allowance > 0n
      ? cell.account.call("executeBatch", [calls])
      : cell.account.call("execute", [target, value, data]);
  }

  const each = (value) => Object.fromEntries(assets.map((asset) => [asset, value]));

  const moves = {
    operate: move(24, [batch, fc.boolean()], async (c, drawn, isBatched) => {
      const planned = drawn.map(([name, ...args]) => acts[name](...args));
      const spent = spendAfter(c, planned);
      const sending = n.operator.do(transactionOf(planned, isBatched));
      assert.equal(await lands(sending), spent !== null, "The account and the rules disagree.");
      await sending;
      for (const asset of assets) c.left[asset] += spent[asset] - c.spent[asset];
      c.spent = spent;
    }),
    goAround: move(3, [fc.nat(), fc.boolean()], async (_, index, isRelayed) => {
      const call = forbidden[index % forbidden.length];
      await (isRelayed ? cell.byOperator({ relay: n.shop.call("relay", [call.to, call.data]) }) : n.operator.do(call));
    }),
    stop: move(
      2,
      [fc.constantFrom("no-new-risk", "derisk-only", "derisk-only", "full-stop")],
      async (c, restriction) => {
        await cell.suspend([restriction]);
        c.stop.add(restriction);
      },
    ),
    resume: move(6, [], async (c) => {
      await cell.resume();
      c.stop.clear();
    }),
    setCap: move(2, [fc.nat(TOKENS.length + 1), fc.constantFrom(0n, CAP / 2n, CAP, CAP)], async (c, index, daily) => {
      await cell.admin("setCaps", [{ asset: assets[index], daily }]);
      c.caps[assets[index]] = daily;
    }),
    setPair: move(
      2,
      [fc.constantFrom("buy", "unwind", "collect"), fc.constantFrom(true, true, false)],
      async (c, pair, isOpen) => {
        await cell.admin("setPermissions", permit(n.shop, [pair], Permit.open), isOpen);
        c.closed[isOpen ? "delete" : "add"](pair);
      },
    ),
    setExpiry: move(1, [fc.constantFrom(0n, 0n, 0n, 1n)], async (c, validUntil) => {
      await cell.admin("setOperatorExpiry", validUntil);
      c.isExpired = validUntil !== 0n;
    }),
    nextDay: move(1, [], async (c) => {
      await n.chain.mineAt(((await n.chain.now()) / DAY + 1n) * DAY);
      c.spent = each(0n);
    }),
  };

  async function check({ left }) {
    const [ether, ...inTokens] = await Promise.all([
      n.chain.reader.balance(cell.address),
      ...tokens.flatMap((token) => [
        token.read("balanceOf", [cell.address]),
        token.read("allowance", [cell.address, n.shop.address]),
      ]),
    ]);
    assert.equal(ether, CAPITAL - left[ETHER] - left[OPERATOR_GAS]);
    assert.deepEqual(
      inTokens,
      tokens.flatMap(({ address }) => [RICHES - left[address], 0n]),
    );
  }

  it("passes no allow-list, cap, expiry or stop, and keeps its identity (ACC-2, ACC-10, ACC-17, ACC-18, ACC-19, ACC-21)", () =>
    playSequences(n.chain, {
      seed: 8468,
      runs: 10,
      steps: 80,
      start: () => ({ caps: each(CAP), spent: each(0n), left: each(0n), stop: new Set(), closed: new Set() }),
      moves,
      check,
      finish: async () => assert.deepEqual(await identity(), identityAtBirth),
    }));
});
