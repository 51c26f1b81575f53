import { setTimeout as sleep } from "node:timers/promises";
import { numberToHex, parseGwei } from "viem";
import { editFile } from "../support/cell.ts";
import { diceFor } from "./dice.ts";
import { lifeInChild, lifeInProcess, PACE } from "./life.ts";
import { DEEPEST_REORGANIZATION, startMiner } from "./miner.ts";
import { startProxy } from "./proxy.ts";
import { faultsOfIndex, faultsOfSending } from "./verdict.ts";

const STORM_TURNS = 30;
const REQUESTS_A_TURN = 14;
const LONGEST_TURN_MS = 150;
const FEE_SPIKE = numberToHex(parseGwei("4"));
const CALM_ROUNDS = 40;
const FAULTS = [
  "lag",
  "lag",
  "stall",
  "outage",
  "rate limit",
  "empty reply",
  "timeout",
  "delay",
  "lost reply",
  "swallow",
  "narrow",
];

/** A real process takes seconds to start, so only these seeds have one. */
export const usesSigkill = (seed) => seed % 20 === 0;

/**
 * One chaos run: a storm, a calm in which the node is left to itself, and the verdict. Gives what is wrong, and counts
 * of what happened. `tamper(cell, orders)` comes just before the verdict, for tests of the verdict itself.
 */
export async function runSeed(stage, seed, { tamper } = {}) {
  await stage.rewind();
  const run = await begin(stage, seed);
  let cell;
  try {
    await storm(run);
    cell = await stage.open();
    await calm(run, cell.store);
  } finally {
    await run.end();
  }

  await cell.follower.catchUp();
  await tamper?.(cell, run.orders);
  const fresh = await stage.open({ isFresh: true });
  await fresh.follower.catchUp();
  const faults = [
    ...run.crashes,
    ...(await faultsOfSending(cell.store, stage, run.orders)),
    ...(await faultsOfIndex(cell.store, fresh.store)),
  ];

  const journal = await cell.store.journal.entries();
  for (const { event } of journal.slice(stage.journalLength)) run.count(event);
  for (const { jobIds } of run.orders)
    for (const id of jobIds) run.count(`job ${(await cell.store.jobs.find(id))?.status ?? "refused"}`);
  await Promise.all([cell.close(), fresh.close()]);
  return { faults, counts: run.counts, journal };
}

async function begin(stage, seed) {
  const counts = {};
  const count = (what) => (counts[what] = (counts[what] ?? 0) + 1);
  const miner = await startMiner(stage.chain);

  // Time passes by requests, so that a busy machine plays much the same run.
  let awaited = { left: 0 };
  function onRequest(fault) {
    count(fault === "none" ? "sound answer" : fault);
    if (--awaited.left === 0) awaited.resolve();
  }
  function turnPasses() {
    awaited = { ...Promise.withResolvers(), left: REQUESTS_A_TURN };
    return Promise.race([awaited.promise, sleep(LONGEST_TURN_MS)]);
  }

  const proxies = await Promise.all(
    ["first", "second"].map((name) => startProxy(miner, diceFor(seed, name), onRequest)),
  );
  const urls = proxies.map(({ url }) => url);
  editFile(stage.configPath, { rpc: urls });
  const start = () => (usesSigkill(seed) ? lifeInChild : lifeInProcess)({ ...stage, urls });

  const run = {
    ...{ stage, miner, proxies, counts, count, turnPasses, start },
    dice: diceFor(seed, "plot"),
    killsLeft: usesSigkill(seed) ? 2 : 6,
    orders: stage.orders(),
    crashes: [],
    node: await start(),
    async end() {
      await run.node.kill();
      for (const proxy of proxies) proxy.close();
    },
  };
  return run;
}

/** In a block where the miner has emptied the account any payment is large, and waits for an owner who never comes. */
const isHeldForSize = ({ gate, reason }) => gate === "held" && reason.includes("governance.largePercent");
const isGivenUp = (answer) => answer !== undefined && (answer.gate === "execution" || isHeldForSize(answer));

/** A client repeats a request until it has an answer. Told that its job failed, it tries again under a new id. */
function pursue(order, { node, crashes }) {
  if (order.isAsking || order.isDone) return;
  if (order.jobIds.length === 0 || order.hasFailed) order.jobIds.push(`${order.name}.${order.jobIds.length}`);
  Object.assign(order, { isAsking: true, hasFailed: false });
  node.invoke(order.capability, { ...order.input, jobId: order.jobIds.at(-1) }).then(
    (answer) => Object.assign(order, { isAsking: false, isDone: answer?.ok, hasFailed: isGivenUp(answer) }),
    (error) => crashes.push(`${order.name} crashed: ${error.stack}`),
  );
}

async function storm(run) {
  const { stage, miner, proxies, dice } = run;
  const orders = run.orders.map((order) => ({ order, from: dice.between(0, STORM_TURNS - 8) }));

  for (let turn = 0; turn < STORM_TURNS; turn++) {
    for (const { order, from } of orders) if (turn >= from && dice.chance(0.7)) pursue(order, run);
    await run.turnPasses();

    if (dice.chance(0.3)) {
      const blocks = dice.pick([1, 2, 3, Number(PACE.finalDepth) + 4]);
      dice.pick(proxies).weather = {
        fault: dice.pick(FAULTS),
        odds: dice.pick([0.2, 0.5, 1]),
        blocks,
        stalledAt: miner.head,
      };
    }
    if (dice.chance(0.15)) await miner.consult((ask) => ask("eth_sendTransaction", stage.strangersMint(turn)));
    if (dice.chance(0.1)) await miner.dropPool();
    if (dice.chance(0.05)) await miner.consult((ask) => ask("hardhat_setNextBlockBaseFeePerGas", FEE_SPIKE));
    if (dice.chance(0.7)) await miner.mine({ broke: dice.chance(0.15) ? stage.address : undefined });
    if (dice.chance(0.15)) await reorganize(run);
    if (dice.chance(0.12) && run.killsLeft-- > 0) await killAndRestart(run);
  }
}

async function reorganize({ miner, dice, count }) {
  count("reorganization");
  await miner.reorganize({ depth: dice.between(1, DEEPEST_REORGANIZATION), areReturned: dice.chance(0.5) });
}

async function killAndRestart(run) {
  const { miner, proxies, dice, count } = run;
  count("kill");
  await run.node.kill(dice.between(0, 30), run.turnPasses());

  // The chain goes on meanwhile, sometimes until what the node last saw is final.
  if (dice.chance(0.4)) await reorganize(run);
  for (let blocks = dice.pick([0, 1, 12]); blocks > 0; blocks--) await miner.mine();
  // No node starts without an endpoint.
  const isCutOff = proxies.every(({ weather }) => weather.odds > 0.2);
  if (isCutOff) proxies[dice.between(0, 1)].weather = { ...proxies[0].weather, odds: 0.2 };
  run.node = await run.start();
}

/**
 * The endpoints recover, and the node has a bounded time to put everything right. The client now asks only for what was
 * refused or has failed, so a job that was accepted is the node's alone to finish.
 */
async function calm(run, store) {
  const { stage, miner, proxies, orders, turnPasses } = run;
  for (const proxy of proxies) proxy.weather = { fault: "none", odds: 0 };
  for (let round = 1; round <= CALM_ROUNDS; round++) {
    for (const order of orders) {
      const { status } = (await store.jobs.find(order.jobIds.at(-1) ?? "")) ?? {};
      if (!["accepted", "running", "done"].includes(status)) pursue(Object.assign(order, { isDone: false }), run);
    }
    for (let turn = 0; turn < 3; turn++) await miner.mine().then(turnPasses);
    const isAsking = orders.some((order) => order.isAsking);
    if (!isAsking && (await miner.consult(() => faultsOfSending(store, stage, orders))).length === 0) return;
    await sleep(round * 20);
  }
}
