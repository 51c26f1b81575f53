import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { parseEther, zeroAddress } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { OPERATOR_GAS } from "../../core/cell/caps.ts";
import { cellBinding } from "../../core/cell/covenant.ts";
import { bareActor } from "../../core/chain/actor.ts";
import { transfer } from "../../core/chain/call.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { adoptBinding } from "../../core/flows/guarding.ts";
import { stateOf } from "../../core/standards/liveness/anchor.ts";
import { saltOf } from "../../core/standards/safety/binding.ts";
import { FEATURES } from "../../features/index.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { openCell } from "../../node/open.ts";
import { startNode, tickOnce } from "../../node/run.ts";
import { nodeError } from "../kernel/rig.ts";
import { CALLERS } from "../support/cell.ts";
import { setBalance } from "../support/chain.ts";
import { until } from "../support/waiting.ts";
import { forkPoint, journaled, listed, mine, output, post, requestsDuring, startFollowed } from "./support.ts";

const DAILY_GAS = parseEther("0.005");

describe("a running node", () => {
  let rig;
  let registry;
  let owner;
  let node;
  let snapshot;
  let lines;
  let turns;
  let stores = 0;
  let turnsUnderWay = 0;

  /** Has a turn whenever the others do, so a test can wait for a block to have been told of. */
  const witness = { name: "witness", start: () => async (tick) => void turns.push(tick) };

  before(async () => {
    rig = await startFollowed();
    ({ registry } = rig.world.liveness);
  });
  after(() => rig.close());

  beforeEach(async () => {
    [lines, turns, node] = [[], [], undefined];
    snapshot = await rig.chain.rpc("evm_snapshot");
    const log = pino({}, { write: (line) => lines.push(JSON.parse(line)) });
    await rig.reopen({ config: { store: `watchers-${stores++}.sqlite` }, log });
    const signer = rig.cell.sender.signer(rig.keys.owner);
    owner = { key: bareActor(signer), cell: cellActor(signer, rig.cell.address) };
  });
  afterEach(async () => {
    await node?.stop();
    await rig.cell.follower.close();
    for (const method of ["eth_blockNumber", "eth_sendRawTransaction"]) rig.endpoint.off(method);
    await rig.chain.rpc("evm_revert", snapshot);
  });

  const tick = () => tickOnce(rig.catalog, FEATURES);
  const lastSeen = () => registry.read("lastSeen", [rig.cell.address]);
  const windowOf = () => registry.read("livenessWindow", [rig.cell.address]);
  const gas = () => rig.chain.reader.balance(rig.keys.operator.address);
  const decisions = (capability) => rig.cell.store.decisions.list({ capability });

  async function told() {
    const { hash } = await rig.chain.reader.block();
    await until(() => turns.at(-1)?.head.hash === hash);
  }

  /** Waits until the node has heard of the head, and has stopped asking about it. */
  async function quiet() {
    await told();
    while ((await requestsDuring(rig, () => sleep(50))).length > 0 || turnsUnderWay > 0);
  }

  /** On a busy machine a turn can go 50 ms without a request, so silence alone does not show that it is over. */
  const counted = (watcher) => ({
    ...watcher,
    start(watching) {
      const turn = watcher.start(watching);
      return async (tick) => {
        turnsUnderWay++;
        try {
          await turn(tick);
        } finally {
          turnsUnderWay--;
        }
      };
    },
  });

  async function run(...watchers) {
    const features = FEATURES.map((feature) => ({ ...feature, watchers: feature.watchers?.map(counted) }));
    node = await startNode({ catalog: rig.catalog, features: [...features, { watchers: [...watchers, witness] }] });
    await quiet();
  }

  describe("the heartbeat", () => {
    it("goes out, as the watcher's act, only when less than half the window remains (NODE-14)", async () => {
      const born = await lastSeen();
      const halfway = born + (await windowOf()) / 2n;
      await run();
      await rig.chain.mineAt(halfway);
      await quiet();
      assert.equal(await lastSeen(), born);

      await rig.chain.mineAt(halfway + 1n);
      await until(async () => (await lastSeen()) > born);
      await quiet();
      const sent = await decisions("aid_heartbeat");
      assert.deepEqual(
        sent.map(({ caller, entrance, verdict }) => [caller, entrance, verdict]),
        [["watcher", "watcher", "allowed"]],
      );
    });

    it("revives a STALE cell whose day's budget is spent (NODE-14, NODE-11)", async () => {
      await rig.chain.mineAt((await lastSeen()) + (await windowOf()) + 1n);
      assert.equal(await stateOf(registry, rig.cell.address), "STALE");
      rig.cell.config.policy.budget.dailyGasWei = 1n;

      await tick();
      assert.equal(await stateOf(registry, rig.cell.address), "ACTIVE");
    });

    it("is held to the day's budget while it is not due (NODE-11)", async () => {
      rig.cell.config.policy.budget.dailyGasWei = 1n;
      const { gate, reason } = await rig.invoke("aid_heartbeat", {});
      assert.equal(gate, "budget");
      assert.match(reason, /that dailyGasWei allows/);
    });

    it("follows a window that the owner shortens while the node runs (NODE-14)", async () => {
      await run();
      await owner.cell.send("shorten", { window: registry.call("setLivenessWindow", [100n]) });
      const seen = await lastSeen();
      await quiet();
      await rig.chain.mineAt(seen + 51n);
      await until(async () => (await lastSeen()) > seen);
    });

    it("can be asked for again and again, and a simulation sends none (NODE-6)", async () => {
      const born = await lastSeen();
      const simulated = await rig.invoke("aid_heartbeat", {}, { mode: "simulate" });
      assert.deepEqual(simulated.output.registries, [{ registry: registry.address, state: "ACTIVE", txHash: "0x" }]);
      assert.equal(await lastSeen(), born);

      const [first, second] = [await output(rig, "aid_heartbeat"), await output(rig, "aid_heartbeat")];
      assert.notEqual(first.registries[0].txHash, second.registries[0].txHash);
    });

    for (const [what, call] of [
      ["retired", () => registry.call("retire", [zeroAddress])],
      ["not bound to an agent", () => registry.call("unbind")],
    ]) {
      it(`is refused, and never tried by the watcher, for a cell that is ${what} (NODE-14)`, async () => {
        await owner.cell.send("end", { end: call() });
        await rig.chain.mineAt((await lastSeen()) + (await windowOf()));
        await tick();
        assert.deepEqual(await decisions("aid_heartbeat"), []);

        const { gate, reason } = await rig.invoke("aid_heartbeat", {});
        assert.deepEqual([gate, reason.startsWith(`The cell is ${what} in the registry`)], ["input", true]);
      });
    }
  });

  describe("the operator's gas", () => {
    it("is refilled from the account once an act has left less than half a day's (NODE-14)", async () => {
      await setBalance(rig, rig.keys.operator.address, DAILY_GAS / 2n);
      await run();
      assert.deepEqual(await decisions("operator_refill"), []);

      await output(rig, "aid_heartbeat");
      await until(async () => (await gas()) > (DAILY_GAS * 9n) / 10n);
      await quiet();
      assert.equal((await decisions("operator_refill")).length, 1);
      assert.deepEqual(await journaled(rig, "operator-gas-low"), []);
    });

    it("is refilled no further than the cap, and the owner is told once that it is not enough (NODE-14)", async () => {
      const cap = DAILY_GAS / 5n;
      await owner.key.send("cap", { cap: rig.cell.account.call("setCaps", [[{ asset: OPERATOR_GAS, daily: cap }]]) });
      await setBalance(rig, rig.keys.operator.address, DAILY_GAS / 5n);
      await tick();
      await tick();

      assert.deepEqual(await rig.cell.account.read("budgetOf", [OPERATOR_GAS]), [cap, cap]);
      const [notice, ...more] = await journaled(rig, "operator-gas-low");
      assert.deepEqual([notice.next, more], [`Send ether to ${rig.keys.operator.address}.`, []]);
      assert.match(notice.reason, /may give it 0 ETH more today/);
      assert.ok(lines.some(({ msg }) => msg === "The operator is short of gas"));
    });

    it("is asked of the owner when the operator cannot even pay for a refill (NODE-14)", async () => {
      await setBalance(rig, rig.keys.operator.address, 0n);
      await tick();
      assert.equal((await journaled(rig, "operator-gas-low")).length, 1);
    });

    it("is not refilled while there is enough", async () => {
      const { gate, reason } = await rig.invoke("operator_refill", {});
      assert.deepEqual([gate, reason.startsWith("No refill is needed.")], ["input", true]);
    });
  });

  describe("discovery", () => {
    const discovered = async () => (await journaled(rig, "tender-discovered")).map(({ tokenId }) => tokenId);

    it("journals each open tender of someone else's once, also over a restart (NODE-15)", async () => {
      const { token } = rig.world.tenders;
      const [earlier, cancelled] = [await post(rig), await post(rig)];
      await rig.chain.wallets[1].do(token.call("cancelTask", [cancelled]));
      await post(rig, {}, owner.cell);
      await run();

      const later = await post(rig);
      await rig.chain.wallets[1].do(token.call("fundTask", [earlier, 1n], { value: 1n }));
      await quiet();
      await node.stop();
      await tick();
      assert.deepEqual(await discovered(), [earlier, later]);
    });

    it("journals the tender that a reorganization puts in another's place (NODE-15, F8)", async () => {
      const reorganize = await forkPoint(rig);
      const tokenId = await post(rig);
      await tick();
      await reorganize(() => post(rig, { reward: 5n }));
      await tick();
      assert.deepEqual(await discovered(), [tokenId, tokenId]);
    });
  });

  describe("safety", () => {
    const changes = async () => (await journaled(rig, "safety-changed")).map(({ to, reasons }) => [to, ...reasons]);

    it("journals each change of verdict once, also one made while the node was down (NODE-17)", async () => {
      await run();
      await output(rig, "guardian_suspend", { reason: "a drill" });
      await output(rig, "guardian_resume", { reason: "it is over" });
      await quiet();
      await node.stop();
      await output(rig, "guardian_suspend", { reason: "another" });
      await tick();
      await tick();

      const suspended = ["NotSatisfied", "Suspended"];
      assert.deepEqual(await changes(), [suspended, ["Satisfied", "None"], suspended]);
    });

    it("notices that a binding has expired, of which no log tells (NODE-17)", async () => {
      await run();
      const { address: account, world } = rig.cell;
      const { specification } = rig.identity;
      const binding = cellBinding({
        chainId: world.chainId,
        account,
        guardian: rig.keys.guardian.address,
        specification,
      });
      const validUntil = (await rig.chain.now()) + 100n;
      await runFlow("adopt", adoptBinding(owner.key, rig.cell.account, { ...binding, validUntil, salt: saltOf(2n) }));
      await quiet();

      await rig.chain.mineAt(validUntil + 1n);
      await quiet();
      assert.deepEqual(await changes(), [["NotSatisfied", "Expired"]]);
    });
  });

  describe("recovery", () => {
    it("sends again what a finished job lost to a reorganization, even if another process saw it first (TX-22, F8)", async () => {
      const born = await lastSeen();
      const reorganize = await forkPoint(rig);
      const { jobId, operations } = await rig.invoke("aid_heartbeat", {});
      await run();

      let release;
      const held = new Promise((resolve) => (release = resolve));
      rig.endpoint.on("eth_blockNumber", (_, pass) => held.then(() => pass()));
      await reorganize();
      const other = await openCell({ configPath: rig.configPath, features: FEATURES, endpoints: rig.endpoints });
      await other.follower.catchUp().finally(other.close);
      assert.equal(await lastSeen(), born);
      release();

      await until(async () => (await lastSeen()) > born);
      await quiet();
      const { status, result } = await rig.cell.store.jobs.find(jobId);
      assert.deepEqual([status, result.registries[0].txHash], ["done", operations[0].txHash]);
    });

    it("sends it again when the node was away until the reorganization was final (TX-22, F8)", async () => {
      const born = await lastSeen();
      const reorganize = await forkPoint(rig);
      await output(rig, "aid_heartbeat");
      await tick();
      await reorganize(() => mine(rig, 20));

      await tick();
      assert.ok((await lastSeen()) > born);
    });

    it("sends it again when the block came and went between two of the follower's looks (TX-22, F8)", async () => {
      const born = await lastSeen();
      await run();
      const held = Promise.withResolvers();
      rig.endpoint.on("eth_blockNumber", (_, pass) => held.promise.then(() => pass()));
      const reorganize = await forkPoint(rig);
      const other = await openCell({
        configPath: rig.configPath,
        keys: rig.keys,
        features: FEATURES,
        endpoints: rig.endpoints,
      });
      assert.ok(
        (await createCatalog(other, FEATURES).invoke("aid_heartbeat", {}, CALLERS.admin).finally(other.close)).ok,
      );
      await reorganize();
      held.resolve();

      await until(async () => (await lastSeen()) > born);
    });

    it("restores a guardian's stop that a reorganization undid, and ends its job, without that key (TX-22, F8)", async () => {
      const reorganize = await forkPoint(rig);
      const { jobId, output: stop } = await rig.invoke("guardian_suspend", { reason: "a leak" });
      await rig.reopen({ keys: { operator: rig.keys.operator } });
      await reorganize();
      await tick();

      const { status, result } = await rig.cell.store.jobs.find(jobId);
      assert.deepEqual([status, result], ["done", stop]);
      assert.equal((await rig.chain.reader.receipt(stop.txHash)).status, "success");
    });

    it("finishes a job that an outage left unfinished", async () => {
      const born = await lastSeen();
      rig.endpoint.on("eth_sendRawTransaction", () => Promise.reject(nodeError("insufficient funds")));
      const { gate, jobId } = await rig.invoke("aid_heartbeat", {});
      assert.deepEqual([gate, await lastSeen()], ["pending", born]);

      rig.endpoint.off("eth_sendRawTransaction");
      await tick();
      assert.equal((await rig.cell.store.jobs.find(jobId)).status, "done");
    });
  });

  it("makes at most two requests for a block that does not concern it, and none for a listing", async () => {
    const tokenId = await post(rig);
    await run();
    const stranger = rig.chain.wallets[5];
    for (const block of [
      () => mine(rig),
      () => stranger.do(transfer(zeroAddress, 1n)),
      () => stranger.do(registry.call("heartbeat")),
    ]) {
      const requests = await requestsDuring(rig, () => block().then(quiet));
      assert.ok(requests.length >= 1 && requests.length <= 2, JSON.stringify(requests));
    }
    assert.deepEqual(await requestsDuring(rig, async () => assert.deepEqual(await listed(rig), [tokenId])), []);
  });

  it("lists the cell's own tender as soon as it has the receipt, however seldom it polls", async () => {
    rig.cell.config.runtime.pollSeconds = 3600;
    await run();
    const tokenId = await post(rig, {}, owner.cell);
    assert.deepEqual(await listed(rig), [tokenId]);
  });

  it("goes on beside a watcher that hangs and one that fails, and gives the failed one a fresh turn", async () => {
    let release;
    const hanging = { name: "hanging", start: () => () => new Promise((resolve) => (release = resolve)) };
    const retries = [];
    const failing = {
      name: "failing",
      start:
        () =>
        async ({ isAfresh }) => {
          if (retries.push(isAfresh) === 2) throw new TypeError("a bug");
        },
    };
    await run(hanging, failing);
    await post(rig);
    await until(async () => (await journaled(rig, "tender-discovered")).length === 1);
    await until(() => retries.length >= 3);

    const stopped = node.stop();
    release();
    await stopped;
    assert.deepEqual(retries.slice(0, 3), [true, false, true]);
    const { watcher, reason } = lines.find(({ msg }) => msg === "A watcher failed");
    assert.deepEqual([watcher, reason], ["failing", "TypeError: a bug"]);
  });

  it("outlasts an endpoint that is down, serves no stale listing meanwhile, and logs no credential (F9)", async () => {
    await run();
    rig.endpoint.on("eth_blockNumber", () => Promise.reject(nodeError("HTTP 503 from https://rpc.example/v2/s3cret")));
    await until(() => lines.some(({ msg }) => msg === "The chain cannot be followed"));
    const tokenId = await post(rig);
    assert.equal((await rig.invoke("tender_list", {})).gate, "unavailable");

    rig.endpoint.off("eth_blockNumber");
    await told();
    assert.deepEqual(await listed(rig), [tokenId]);
    assert.doesNotMatch(JSON.stringify(lines), /s3cret/);
  });
});
