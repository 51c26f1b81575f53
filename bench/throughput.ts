import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Address, numberToHex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { stub } from "../agent/models/stub.ts";
import { bareActor } from "../core/chain/actor.ts";
import type { Chain } from "../core/chain/chain.ts";
import { runFlow } from "../core/flows/flow.ts";
import { postTender } from "../core/flows/post-tender.ts";
import { sha256Text } from "../core/formats/json.ts";
import type { NewCell } from "../features/birth/new-cell.ts";
import { FEATURES } from "../features/index.ts";
import { openTendersChangedAfter } from "../features/market/queries.ts";
import { executeHeld } from "../features/skills/execute.ts";
import { createCatalog } from "../node/catalog/catalog.ts";
import type { Cell } from "../node/cell.ts";
import { runCell } from "../tasks/node/run.ts";
import { bornCell } from "./cell.ts";
import { type Row, ratioOf } from "./rows.ts";

export const SKILL = "finch-extract-verify";
const REWARD = parseEther("0.001");
const BLOCK_MS = 2000;
const MOST_BLOCKS = 60n;
const FUNDING_GAS = 200_000n;
const MANY = 100;
const OWNER = { id: "cli", entrance: "cli", level: "admin", visibility: "operator" } as const;

/** S3 and S4: the blocks, 2 s apart, from the one that funds tenders to the one in which the stub is paid the last. */
export async function measureThroughput(progress: (message: string) => void): Promise<Row[]> {
  const budget = { dailyGasWei: "1 ETH", maxConcurrentCommitments: MANY };
  const many = await blocksToEarn(MANY, { policy: { budget } });
  progress(`${MANY} tenders were paid within ${many} blocks`);
  const one = await blocksToEarn(1);
  progress(`One tender was paid within ${one}`);

  const row = (id: string, work: string, figure: number, baseline: number, most: number): Row => {
    const [ratio, target] = [ratioOf(figure, baseline), ratioOf(most, baseline)];
    return { id, work, unit: "blocks", figure, baseline, ratio, target, met: figure <= most };
  };
  return [row("S3", `${MANY} tenders, all paid`, many, 2 * MANY, 5), row("S4", "one tender, paid", one, 1, 2)];
}

async function blocksToEarn(count: number, overrides?: NewCell["overrides"]): Promise<number> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const { cell, chain } = await bornCell(scratch, { tenders: 0, overrides });
  const catalog = createCatalog(cell, FEATURES);
  await chain.request("hardhat_setBalance", cell.config.identity.operator, numberToHex(parseEther("10")));
  const minted = await catalog.invoke("skill_mint", { skill: SKILL }, OWNER);
  if (!minted.ok) throw new Error(minted.reason);

  const ids = await postUnfunded(cell, chain, count);
  const node = await runCell(catalog, { model: stub, listen: "127.0.0.1:0" });
  try {
    await cell.follower.current();
    await sleep(BLOCK_MS);
    const funded = await fundTogether(cell, chain, ids);
    await chain.request("evm_setIntervalMining", BLOCK_MS);

    const isBusy = async (head = 0n) =>
      head <= funded || (head < funded + MOST_BLOCKS && (await openTendersChangedAfter(cell.store, -1n)).length > 0);
    while (await isBusy(cell.follower.head?.number)) await sleep(BLOCK_MS / 4);
    return Number((await firstBlockWithAllPaid(cell, ids, funded)) - funded);
  } finally {
    await node.stop();
    await chain.request("evm_setIntervalMining", 0);
    await cell.close();
    await rm(scratch, { recursive: true });
  }
}

/** Each has a document and an answer of its own. No run is stored, so the node must do all the work. */
export async function offerOf(cell: Cell, serial: number, settleBy: bigint) {
  const input = { document: `data:text/plain;base64,${btoa(`Total assets: ${serial}\n`)}` };
  const { packageHash, answer } = await executeHeld(cell, SKILL, input);
  const acceptance = { answerHash: sha256Text(answer) };
  return { task: { skill: SKILL, packageHash, input }, acceptance, reward: REWARD, settleBy };
}

async function postUnfunded(cell: Cell, chain: Chain, count: number): Promise<bigint[]> {
  const demander = privateKeyToAccount(generatePrivateKey());
  await chain.request("hardhat_setBalance", demander.address, numberToHex(parseEther("100")));
  const by = bareActor(cell.sender.signer(demander));
  const settleBy = (await chain.now()) + 86_400n;

  const ids: bigint[] = [];
  for (let serial = 0; serial < count; serial++) {
    const offer = await offerOf(cell, serial, settleBy);
    const { answerHash } = offer.acceptance;
    const { tokenId } = await runFlow(`post.${serial}`, postTender(by, cell.world, { ...offer, isDraft: true }));
    await by.send(`commit.${serial}`, {
      commit: cell.world.tenders.hashlock.call("commitAnswer", [cell.world.tenders.token.address, tokenId, answerHash]),
    });
    ids.push(tokenId);
  }
  return ids;
}

/** Funds them all in one block, so that the node has a head start on none. Gives that block. */
async function fundTogether({ world }: Cell, { request, pin }: Chain, ids: readonly bigint[]): Promise<bigint> {
  const [from] = await request<Address[]>("eth_accounts");
  await request("evm_setAutomine", false);
  for (const id of ids) {
    const { to, data } = world.tenders.token.call("fundTask", [id, REWARD]);
    await request("eth_sendTransaction", { from, to, data, value: numberToHex(REWARD), gas: numberToHex(FUNDING_GAS) });
  }
  await request("evm_mine");
  return pin.poll();
}

async function firstBlockWithAllPaid({ world, chain }: Cell, ids: readonly bigint[], funded: bigint): Promise<bigint> {
  for (let block = funded + 1n; block <= chain.pin.block; block++) {
    const token = world.tenders.token.at(block);
    if ((await Promise.all(ids.map((id) => token.read("completionsOf", [id])))).every((paid) => paid > 0n))
      return block;
  }
  throw new Error(`Not all of ${ids.length} tenders were paid.`);
}
