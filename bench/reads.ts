import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FEATURES } from "../features/index.ts";
import { createCatalog } from "../node/catalog/catalog.ts";
import { GROUP_NAMES } from "../node/groups.ts";
import { serveCell } from "../tasks/node/serve.ts";
import { bornCell, configure, endow, ROOMY, shareChain } from "./cell.ts";
import { crowd, TRUST } from "./crowd.ts";
import { directly, ENTRANCES, type Entrance, openEntrances } from "./entrances.ts";
import { readsOf } from "./read-cases.ts";
import { millisecondsOf, percentile95, type Row, ratioOf } from "./rows.ts";

const [USUAL, LARGE] = [1000, 10_000];
const TARGET = 1.5;
const SAMPLES = { least: 40, most: 300, withinMs: 500 };
/** A command is slow, so it gets few samples, and their 95th percentile is the slowest. */
const COMMANDS = 2;
/** A few pauses can decide a percentile, so a read that is over the target gets more samples. All of them count. */
const BATCHES = 10;

type Ask = () => Promise<unknown>;
type Samples = [few: number[], many: number[]];

/** L1: each read through each entrance, among 1,000 and 10,000 tenders and agents. */
export async function measureReads(progress: (message: string) => void): Promise<Row[]> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  progress("Filling the two indexes directly, without the chain...");
  const usual = await startCrowded(join(scratch, "usual"), USUAL);
  const large = await startCrowded(join(scratch, "large"), LARGE);

  try {
    const rows: Row[] = [];
    for (const entrance of ENTRANCES) {
      for (const [index, { label }] of usual.reads.entries()) {
        const sample = entrance === "CLI" ? sideBySide : inTurns;
        const [few, many]: Samples = [[], []];
        const isOver = () => percentile95(many) > percentile95(few) * TARGET;
        for (let batch = 0; batch === 0 || (batch < BATCHES && isOver()); batch++) {
          const more = await sample(usual.asking(entrance, index), large.asking(entrance, index));
          few.push(...more[0]);
          many.push(...more[1]);
        }

        const [figure, baseline] = [percentile95(many), percentile95(few)];
        const [work, ratio] = [`${label} over ${entrance}`, ratioOf(figure, baseline)];
        progress(`${work}: ${figure} ms and ${baseline} ms`);
        rows.push({ id: "L1", work, unit: "ms", figure, baseline, ratio, target: TARGET, met: ratio <= TARGET });
      }
    }
    return rows;
  } finally {
    for (const each of [usual, large]) await each.stop();
    await rm(scratch, { recursive: true });
  }
}

async function inTurns(usual: Ask, large: Ask): Promise<Samples> {
  const [few, many]: Samples = [[], []];
  // The first round loads code, and does not count.
  await usual().then(large);
  const until = Date.now() + SAMPLES.withinMs;
  while (few.length < (Date.now() < until ? SAMPLES.most : SAMPLES.least)) {
    few.push(await millisecondsOf(usual));
    many.push(await millisecondsOf(large));
  }
  return [few, many];
}

/** Two processes at once meet the same noise, and take half the time. */
async function sideBySide(usual: Ask, large: Ask): Promise<Samples> {
  const repeated = (ask: Ask) => Array.fromAsync({ length: COMMANDS }, () => millisecondsOf(ask));
  return Promise.all([repeated(usual), repeated(large)]);
}

/** A served cell with every group open, and its reads. */
async function startCrowded(dir: string, size: number) {
  const overrides = { groups: GROUP_NAMES, policy: { budget: ROOMY }, runtime: { http: { rateLimitPerMinute: 1e9 } } };
  const born = await bornCell(dir, { tenders: 1, overrides });
  const { cell } = born;
  await endow(born);
  const rpc = await shareChain(born);
  const catalog = createCatalog(cell, FEATURES);
  // Watchers would rule on the submission and move the case on, which the reads are to find as they are.
  const { url = "", stop } = await serveCell(catalog, { listen: "127.0.0.1:0", watch: false });

  const reads = await readsOf(catalog);
  await crowd(cell, size);
  await directly(catalog)("earnings_report", {});
  await configure(cell, "identity.standing", TRUST);
  const { through, close } = await openEntrances(born, url);

  return {
    reads,
    asking(entrance: Entrance, index: number): Ask {
      const { name = "", input = {} } = reads[index] ?? {};
      return () => through[entrance](name, input);
    },
    async stop() {
      await close();
      await stop();
      await cell.close();
      rpc.close();
    },
  };
}
