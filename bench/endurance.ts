import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Address, Hex } from "viem";
import { bareActor } from "../core/chain/actor.ts";
import type { Chain } from "../core/chain/chain.ts";
import { toRpcCall } from "../core/chain/reader.ts";
import { runFlow } from "../core/flows/flow.ts";
import { postTender } from "../core/flows/post-tender.ts";
import { FEATURES } from "../features/index.ts";
import { createCatalog } from "../node/catalog/catalog.ts";
import { openCell } from "../node/open.ts";
import { type Born, bornCell, endow, fileWithStore, ROOMY, shareChain } from "./cell.ts";
import { foga, memoryRow, peakOf, residentOf } from "./command.ts";
import { directly } from "./entrances.ts";
import { millisecondsOf, type Row, ratioOf } from "./rows.ts";
import { offerOf, SKILL } from "./throughput.ts";

const SIZES = [500, 5000] as const;
const WAVE = 100;
const STALLED_MS = 120_000;
const GROWTH_TARGET = 12;

/**
 * L3: `foga node run`, in a process of its own, earns 5,000 tenders that come a hundred at a time.
 * L2: at 500 and at the end the index is read anew from the history so far.
 */
export async function measureEndurance(progress: (message: string) => void): Promise<Row[]> {
  const dir = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const budget = { ...ROOMY, maxConcurrentCommitments: WAVE };
  const born = await bornCell(dir, { tenders: 0, overrides: { policy: { budget } } });
  const { cell, chain } = born;
  await endow(born);
  await directly(createCatalog(cell, FEATURES))("skill_mint", { skill: SKILL });
  const rpc = await shareChain(born);

  const node = foga(born, ["node", "run", "--model", "stub", "--listen", "127.0.0.1:0"]);
  const ended = node.then(() => Promise.reject(new Error("The node stopped by itself.")));
  ended.catch(() => {});
  const demander = await unlockedActor(chain);
  const settleBy = (await chain.now()) + 30n * 86_400n;

  async function untilPaid(tokenIds: readonly bigint[]): Promise<void> {
    const deadline = Date.now() + STALLED_MS;
    for (const tokenId of tokenIds) {
      while ((await cell.world.tenders.token.at(await chain.pin.poll()).read("completionsOf", [tokenId])) === 0n) {
        if (Date.now() > deadline) throw new Error(`Tender ${tokenId} was not paid.`);
        await Promise.race([sleep(50), ended]);
      }
    }
  }

  try {
    const [resident, syncMs, syncPeaks]: [number[], number[], number[]] = [[], [], []];
    let posted = 0;
    for (const size of SIZES) {
      let earlier: bigint[] = [];
      while (posted < size) {
        const wave: bigint[] = [];
        while (wave.length < WAVE) {
          const offer = await offerOf(cell, posted++, settleBy);
          wave.push((await runFlow("post", postTender(demander, cell.world, offer))).tokenId);
        }
        await untilPaid(earlier);
        earlier = wave;
        if (posted % SIZES[0] === 0) progress(`${posted} tenders`);
      }
      await untilPaid(earlier);
      resident.push(await residentOf(node.child));

      const { ms, peak } = await firstSync(born);
      syncMs.push(ms);
      syncPeaks.push(peak);
    }

    const sizes = `${SIZES[1]} tenders against ${SIZES[0]}`;
    const [baseline = 0, figure = 0] = syncMs.map(Math.round);
    const ratio = ratioOf(figure, baseline);
    const work = `first sync: ${sizes}`;
    return [
      { id: "L2", work, unit: "ms", figure, baseline, ratio, target: GROWTH_TARGET, met: ratio <= GROWTH_TARGET },
      memoryRow("L2", work, syncPeaks),
      memoryRow("L3", `a working node: ${sizes}`, resident),
    ];
  } finally {
    node.child.kill();
    await node.catch(() => {});
    await cell.close();
    rpc.close();
    await rm(dir, { recursive: true });
  }
}

/** Twice into an empty store: here for its time, and as a command for its memory. */
async function firstSync(born: Born) {
  const [timed, weighed] = [await fileWithStore(born.cell), await fileWithStore(born.cell)];
  const ms = await millisecondsOf(async () => {
    const cell = await openCell({ configPath: timed, keys: {}, features: FEATURES });
    await cell.follower.catchUp().finally(cell.close);
  });
  return { ms, peak: await peakOf(born, ["cell", "tender_list", "--cell", weighed]) };
}

/** A stranger for whom the chain signs, so that posting costs the benchmark little. */
async function unlockedActor({ request, receipt }: Chain) {
  const [address] = await request<[Address]>("eth_accounts");
  return bareActor({
    address,
    simulate: async () => {},
    async send(_, call) {
      const mined = await receipt(await request<Hex>("eth_sendTransaction", toRpcCall({ ...call, from: address })));
      if (mined === null) throw new Error("The chain must mine on arrival.");
      return mined;
    },
  });
}
