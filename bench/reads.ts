import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { saveJson } from "../core/files.ts";
import { connectMcp } from "../core/mcp/client.ts";
import { FEATURES } from "../features/index.ts";
import { apiKeys } from "../node/access/keys.ts";
import { createCatalog } from "../node/catalog/catalog.ts";
import { GROUP_NAMES } from "../node/groups.ts";
import { serveCell } from "../tasks/node/serve.ts";
import { bornCell, endow, ROOMY } from "./cell.ts";
import { crowd, TRUST } from "./crowd.ts";
import { timeNode } from "./processes.ts";
import { type Input, readsOf } from "./read-cases.ts";
import { millisecondsOf, percentile95, type Row, ratioOf } from "./rows.ts";
import { serveChain } from "./serve-chain.ts";

const [USUAL, LARGE] = [1000, 10_000];
const TARGET = 1.5;
/** What is slow, as any command is, gets few samples, and their 95th percentile is the slowest. */
const SAMPLES = { least: 3, most: 200, withinMs: 4000 };
const ENTRANCES = ["HTTP", "MCP", "CLI"] as const;
const FOGA = fileURLToPath(new URL("../bin/foga.ts", import.meta.url));

type Entrance = (typeof ENTRANCES)[number];

/** L1: each read through each entrance, among 1,000 and 10,000 tenders and agents. The two sizes take turns. */
export async function measureReads(progress: (message: string) => void): Promise<Row[]> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  progress("Filling the two indexes directly, without the chain...");
  const usual = await startCrowded(join(scratch, "usual"), USUAL);
  const large = await startCrowded(join(scratch, "large"), LARGE);

  try {
    const rows: Row[] = [];
    if (usual.reads.lacking.length > 0)
      progress(`Not measured, for want of an input: ${usual.reads.lacking.join(", ")}`);
    for (const [index, { name, label }] of usual.reads.cases.entries()) {
      for (const entrance of ENTRANCES) {
        const time = ({ ask, reads }: typeof usual) =>
          millisecondsOf(() => ask[entrance](name, reads.cases[index]?.input ?? {}));
        const [few, many]: [number[], number[]] = [[], []];
        const until = Date.now() + SAMPLES.withinMs;
        // The first round loads code, and does not count.
        while (few.length <= (Date.now() < until ? SAMPLES.most : SAMPLES.least)) {
          few.push(await time(usual));
          many.push(await time(large));
        }

        const [figure, baseline] = [percentile95(many.slice(1)), percentile95(few.slice(1))];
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

/** A served cell with every group open, and a way to ask it through each entrance. A refusal ends the benchmark. */
async function startCrowded(dir: string, size: number) {
  const overrides = { groups: GROUP_NAMES, policy: { budget: ROOMY }, runtime: { http: { rateLimitPerMinute: 1e9 } } };
  const born = await bornCell(dir, { tenders: 1, overrides });
  const { cell, endpoint } = born;
  await endow(born);
  const catalog = createCatalog(cell, FEATURES);
  const reads = await readsOf(catalog);
  await crowd(cell, size);

  const rpc = await serveChain(endpoint);
  const file = JSON.parse(await readFile(cell.configPath, "utf8"));
  await saveJson(cell.configPath, { ...file, rpc: rpc.url, identity: { ...file.identity, standing: TRUST } });
  cell.config.identity.standing = TRUST;

  const { url, stop } = await serveCell(catalog, { listen: "127.0.0.1:0" });
  const authorization = `Bearer ${await apiKeys(cell.store).create({ id: "bench", visibility: "operator" })}`;
  const mcp = await connectMcp({ name: "bench", url: `${url}/mcp`, headers: { authorization } });

  const ask: Record<Entrance, (name: string, input: Input) => Promise<unknown>> = {
    async HTTP(name, input) {
      const headers = { authorization, "content-type": "application/json" };
      const response = await fetch(`${url}/api/${name}`, { method: "POST", headers, body: JSON.stringify(input) });
      const text = await response.text();
      if (!response.ok) throw new Error(`${name} was refused: ${text}`);
    },
    async MCP(name, input) {
      const { isError, text } = await mcp.call(name, input);
      if (isError) throw new Error(`${name} was refused: ${text}`);
    },
    CLI(name, input) {
      const options = Object.entries(input).flatMap(([field, value]) => [
        `--${field.replace(/[A-Z]/g, "-$&").toLowerCase()}`,
        String(value),
      ]);
      return timeNode([FOGA, "cell", name, "--cell", cell.configPath, "--json", ...options], { FOGA_HOME: dir }, dir);
    },
  };

  return {
    ask,
    reads,
    async stop() {
      await mcp.close();
      await stop();
      await cell.close();
      rpc.close();
    },
  };
}
