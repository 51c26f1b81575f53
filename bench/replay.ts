// Part of S1's floor: Hardhat starts, and its chain takes the transactions of a genesis, already signed.
import { readFileSync } from "node:fs";
import hre from "hardhat";
import type { History } from "./genesis-time.ts";

const { began, blocks }: History = JSON.parse(readFileSync(process.env.FOGA_HISTORY ?? "", "utf8"));
const override = { initialDate: new Date(began * 1000), throwOnTransactionFailures: false };
const { provider } = await hre.network.create({ override });
const ask = (method: string, ...params: unknown[]) => provider.request({ method, params });

let failures = 0;
for (const { timestamp, transactions } of blocks) {
  await ask(transactions.length === 0 ? "evm_mine" : "evm_setNextBlockTimestamp", timestamp);
  for (const bytes of transactions) {
    const { status } = await ask("eth_getTransactionReceipt", await ask("eth_sendRawTransaction", bytes));
    if (status !== "0x1") failures++;
  }
}

// T7 has one transaction that is meant to revert. Any other would mean that the replay did different work.
if (failures !== 1) throw new Error(`${failures} of the replayed transactions reverted, instead of one.`);
