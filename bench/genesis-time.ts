import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  formatTransaction,
  type Hex,
  numberToHex,
  type RpcTransaction,
  serializeTransaction,
  type TransactionSerializable,
} from "viem";
import type { Chain } from "../core/chain/chain.ts";
import { developmentKeys } from "../core/zk/development-keys.ts";
import { releaseProver } from "../core/zk/engine.ts";
import { timeNode } from "./processes.ts";
import { proveSamples } from "./proof-samples.ts";
import { median, type Row, ratioOf } from "./rows.ts";

const ROUNDS = 3;
const TARGET = 2;

const pathOf = (specifier: string) => fileURLToPath(import.meta.resolve(specifier));
const HARDHAT = join(pathOf("hardhat/package.json"), "../dist/src/cli.js");

/** A chain's history, as `replay.ts` takes it. */
export type History = { began: number; blocks: { timestamp: Hex; transactions: Hex[] }[] };

/** S1: the whole `genesis` process, against what no implementation could avoid. Rounds alternate; medians count. */
export async function measureGenesisTime(played: Chain, progress: (message: string) => void): Promise<Row> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const history = join(scratch, "history.json");
  await writeFile(history, JSON.stringify(await historyOf(played)));
  const keys = await developmentKeys();

  const [genesis, floor]: [number[], number[]] = [[], []];
  try {
    await proveSamples(keys);
    // The first round warms the caches of both commands, and does not count.
    for (let round = 0; round <= ROUNDS; round++) {
      const whole = await timeNode([HARDHAT, "genesis", "--until", "T9", "--out", join(scratch, "evidence.json")]);
      const replay = await timeNode([HARDHAT, "run", "--no-compile", pathOf("./replay.ts")], { FOGA_HISTORY: history });
      const proofs = (await proveSamples(keys)) / 1000;
      progress(
        `genesis ${whole.toFixed(1)} s; start and replay ${replay.toFixed(1)} s; five proofs ${proofs.toFixed(1)} s`,
      );
      if (round === 0) continue;
      genesis.push(whole);
      floor.push(replay + proofs);
    }
  } finally {
    await releaseProver();
    await rm(scratch, { recursive: true });
  }

  const [figure, baseline] = [median(genesis), median(floor)];
  const ratio = ratioOf(figure, baseline);
  return {
    id: "S1",
    work: "genesis, whole process",
    unit: "s",
    figure,
    baseline,
    ratio,
    target: TARGET,
    met: ratio <= TARGET,
  };
}

async function historyOf(chain: Chain): Promise<History> {
  type Block = { timestamp: Hex; transactions: RpcTransaction[] };
  const head = Number(await chain.request<Hex>("eth_blockNumber"));
  const read = (_: unknown, number: number) => chain.request<Block>("eth_getBlockByNumber", numberToHex(number), true);
  const [first, ...blocks] = await Promise.all(Array.from({ length: head + 1 }, read));

  const rawOf = (mined: RpcTransaction) => {
    const { input: data, gasPrice: _, ...transaction } = formatTransaction(mined);
    return serializeTransaction({ ...transaction, data } as TransactionSerializable);
  };
  return {
    began: Number(first?.timestamp),
    blocks: blocks.map(({ timestamp, transactions }) => ({ timestamp, transactions: transactions.map(rawOf) })),
  };
}
