import { isDeepStrictEqual } from "node:util";
import { isAddressEqual, numberToHex } from "viem";
import { sum } from "../../core/amounts.ts";

const NOT_INDEX = ["cursors", "changes", "origin"];
const EVER = [new Date(0), new Date(8.64e15)];

/** What the chain says that the cell did since the run began. It asks no endpoint and no store. */
async function readChain({ chain, token, keys, firstBlock }) {
  const receipts = [];
  for (let number = firstBlock; number <= BigInt(await chain.rpc("eth_blockNumber")); number++) {
    for (const hash of (await chain.rpc("eth_getBlockByNumber", numberToHex(number), false)).transactions) {
      const receipt = await chain.reader.receipt(hash);
      if (isAddressEqual(receipt.from, keys.operator.address)) receipts.push(receipt);
    }
  }
  const eventsOf = (name) =>
    receipts.flatMap((receipt) => token.events(name, receipt).map((event) => ({ ...event, receipt })));
  const [mined, pending] = await Promise.all(
    ["latest", "pending"].map(async (tag) =>
      Number(await chain.rpc("eth_getTransactionCount", keys.operator.address, tag)),
    ),
  );
  return { receipts, eventsOf, mined, pending };
}

/** Each order took effect once, by one job, whose result names that effect. */
async function checkEffects(store, { eventsOf }, orders) {
  const faults = [];
  for (const order of orders) {
    const jobs = await Promise.all(order.jobIds.map((id) => store.jobs.find(id)));
    const done = jobs.filter((job) => job?.status === "done");
    const effects = eventsOf(order.event).filter(order.isEffect);
    const [effect] = effects;

    if (effects.length !== 1 || done.length !== 1) {
      faults.push(`${order.name} took effect ${effects.length} times, and ${done.length} of its jobs are done`);
    } else {
      const { txHash, tokenId = effect.tokenId } = done[0].result;
      const isTheCells = (await store.operations.ofJob(done[0].id)).some(({ mined }) => mined?.hash === txHash);
      if (!isTheCells || BigInt(tokenId) !== effect.tokenId)
        faults.push(`${order.name} has the result of another fork`);
    }
  }
  return faults;
}

async function checkNonces(store, { mined, pending }, { keys }) {
  const open = [
    ...(await store.jobs.open()).map(({ id }) => id),
    ...(await store.operations.open()).map(({ keys }) => keys[0]),
  ];
  const signed = (await store.operations.list()).filter(({ signer }) => signer === keys.operator.address);
  const stuck = signed.filter(({ nonce }) => nonce >= mined).map(({ nonce }) => nonce);
  return [
    open.length > 0 && `still open: ${open.join(", ")}`,
    (stuck.length > 0 || pending > mined) && `nonces are stuck from ${mined} on`,
  ];
}

async function checkBooks(store, { receipts, eventsOf }, { spentBefore }) {
  const { value, fees, reserved } = await store.spending(...EVER);
  const booked = [value - spentBefore.value, fees - spentBefore.fees, reserved.value + reserved.fees];
  const paid = [
    sum(eventsOf("TenderFunded").map(({ amount }) => amount)),
    sum(receipts.map(({ gasUsed, effectiveGasPrice }) => gasUsed * effectiveGasPrice)),
    0n,
  ];
  const blocks = new Map((await store.operations.list()).map(({ mined }) => [mined?.hash, mined?.blockHash]));
  const misplaced = receipts.filter(({ transactionHash, blockHash }) => blocks.get(transactionHash) !== blockHash);
  return [
    !isDeepStrictEqual(booked, paid) && `the books have value, fees and reserves of ${booked}, the receipts ${paid}`,
    misplaced.length > 0 && `${misplaced.length} receipts are not on record with their blocks`,
  ];
}

export const spentSoFar = (store) => store.spending(...EVER);

/** What is wrong with a store's jobs, nonces and books, by the chain's account. */
export async function faultsOfSending(store, stage, orders) {
  const facts = await readChain(stage);
  return [
    ...(await checkEffects(store, facts, orders)),
    ...(await checkNonces(store, facts, stage)),
    ...(await checkBooks(store, facts, stage)),
  ].filter(Boolean);
}

/** Outcomes are numbered as they come and go, so that a cell's memory can withdraw those that were reorganized away. */
const standing = (outcomes) => outcomes.filter(({ is_live }) => is_live).map(({ serial: _, ...outcome }) => outcome);

/** The tables of the index, which are those that name no cell, in which two stores differ. */
export async function faultsOfIndex(store, fresh) {
  async function rowsIn({ db }, table) {
    const rows = await db.selectFrom(table).selectAll().execute();
    return (table === "outcomes" ? standing(rows) : rows).map((row) => JSON.stringify(row)).sort();
  }

  const faults = [];
  for (const { name, columns } of await fresh.db.introspection.getTables()) {
    if (NOT_INDEX.includes(name) || columns.some((column) => column.name === "cell")) continue;
    const [kept, scanned] = [await rowsIn(store, name), await rowsIn(fresh, name)];
    if (!isDeepStrictEqual(kept, scanned)) faults.push(`the index differs from a fresh scan in ${name}`);
  }
  return faults;
}
