import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "viem";
import type { Chain } from "../core/chain/chain.ts";
import { FEATURES } from "../features/index.ts";
import { createCatalog } from "../node/catalog/catalog.ts";
import { serveCell } from "../tasks/node/serve.ts";
import { bornCell } from "./cell.ts";
import { type Row, ratioOf } from "./rows.ts";

const TENDERS = 25;
const BLOCKS = 6;
const BLOCK_MS = 2000;
const FLOOR = 1;
const TARGET = 2;

/** S5: what a served node with default settings asks for each block that brings it no work, head polls aside. */
export async function measureIdleNode(progress: (message: string) => void): Promise<Row> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const asked: string[] = [];
  const { cell, chain } = await bornCell(scratch, {
    tenders: TENDERS,
    onRequest: (method) => void (method === "eth_blockNumber" || asked.push(method)),
  });
  const node = await serveCell(createCatalog(cell, FEATURES), { listen: "127.0.0.1:0" });

  try {
    // The node is idle once it has read its history and each watcher has had its first look.
    await cell.follower.current();
    do await sleep(BLOCK_MS);
    while (asked.splice(0).length > 0);

    const heartbeat = cell.world.liveness.registry.call("heartbeat");
    for (let block = 0; block < BLOCKS; block++) {
      // Every other block has a log that the node must read, only to find that it is a stranger's.
      await (block % 2 === 0 ? chain.request("evm_mine") : sendAsStranger(chain, heartbeat));
      await sleep(BLOCK_MS);
    }
    if (cell.follower.head?.number !== (await chain.pin.poll())) throw new Error("The node did not follow the chain.");
    progress(`${asked.length} requests in ${BLOCKS} blocks: ${[...new Set(asked)].join(", ")}`);
  } finally {
    await node.stop();
    await cell.close();
    await rm(scratch, { recursive: true });
  }

  const figure = ratioOf(asked.length, BLOCKS);
  const work = "an idle node's requests";
  const ratio = ratioOf(figure, FLOOR);
  return { id: "S5", work, unit: "/block", figure, baseline: FLOOR, ratio, target: TARGET, met: ratio <= TARGET };
}

async function sendAsStranger({ request }: Chain, { to, data }: { to?: Address; data: string }): Promise<void> {
  const [from] = await request<Address[]>("eth_accounts");
  await request("eth_sendTransaction", { from, to, data });
}
