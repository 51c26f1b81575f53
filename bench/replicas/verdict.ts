import { type Hex, numberToHex, type RpcBlock } from "viem";
import { sum } from "../../core/amounts.ts";
import { AFFORDABLE, BUDGET, type Stage, type Tenant } from "./stage.ts";

/** What a cell's client was told had been paid. */
export type Told = ReadonlyMap<Tenant, readonly bigint[]>;

type Transactions = RpcBlock<"latest", true>["transactions"];

/** Tells what is wrong so far. It reads each block once, since the replicas need the same chain's time. */
export function auditOf(stage: Stage, told: Told) {
  const { chain } = stage;
  const transactions: Transactions = [];
  let block = stage.firstBlock;

  return async () => {
    const head = await chain.pin.poll();
    for (; block <= head; block++) {
      const mined = await chain.request<RpcBlock<"latest", true>>("eth_getBlockByNumber", numberToHex(block), true);
      transactions.push(...mined.transactions);
    }
    return faultsOnChain(stage, told, transactions, head);
  };
}

/** What is wrong with each cell, by the chain's account of the run. It asks no replica and no store. */
async function faultsOnChain(stage: Stage, told: Told, transactions: Transactions, toBlock: bigint) {
  const { chain, world, tenants, firstBlock, jar } = stage;
  const { token } = world.tenders;
  const logs = await chain.reader.logs({ address: [token.address], topics: [], fromBlock: firstBlock, toBlock });
  const accepted = token.events("FulfillmentAccepted", { logs });
  const funded = token.events("TenderFunded", { logs });
  const reclaimed = token.events("EscrowReclaimed", { logs });

  function faultsOf(tenant: Tenant): string[] {
    const { name, account, operator, tenders } = tenant;
    const timesPaid = tenders.map((id) => accepted.filter((each) => each.tokenId === id && each.fulfiller === account));
    const spent = funded.filter(({ funder }) => funder === account);
    const payments = spent.filter(({ tokenId }) => tokenId === jar).map(({ amount }) => amount);
    const refunds = reclaimed.filter(({ funder }) => funder === account).length;
    const inputs = transactions.filter(({ from }) => from === operator.toLowerCase()).map(({ input }) => input);
    const sorted = (amounts: readonly bigint[] = []) => String(amounts.toSorted());

    const faults = [
      timesPaid.some(({ length }) => length !== 1) &&
        `its tenders were paid ${timesPaid.map(({ length }) => length)} times`,
      new Set(inputs).size < inputs.length && "it sent a write twice",
      spent.length - payments.length !== 1 && `it posted ${spent.length - payments.length} tenders`,
      refunds !== 1 && `it was refunded ${refunds} times`,
      sum(spent.map(({ amount }) => amount)) > BUDGET && "it exceeded its budget",
      payments.length < AFFORDABLE && `it made ${payments.length} payments, and could afford ${AFFORDABLE}`,
      sorted(payments) !== sorted(told.get(tenant)) && "its payments are not those that its client was told of",
    ];
    return faults.flatMap((fault) => (fault ? `${name}: ${fault}` : []));
  }

  const inPool = await chain.request<{ from: Hex; nonce: Hex }[]>("eth_pendingTransactions");
  const stuck = inPool.map(({ from, nonce }) => `the nonce ${Number(nonce)} of ${from} is still in the pool`);
  const byCell = tenants.map(faultsOf);
  const soundCells = byCell.filter(({ length }) => length === 0).length;
  return { faults: [...byCell.flat(), ...stuck], soundCells, transactions: transactions.length };
}
