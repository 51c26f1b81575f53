import { parseArgs } from "node:util";
import { FogaError } from "../core/errors.ts";
import { columns, command, grouped, type Terminal } from "../tasks/terminal.ts";
import { drawGasChart } from "./gas-chart.ts";
import { allowedGas, commitGas } from "./gas-figures.ts";
import type { Row } from "./rows.ts";

const USAGE = `Measures gas and time against their targets.

Usage: npm run bench [-- OPTIONS]

  --json    Print { rows } on stdout, and everything else on stderr
  --only    Ids to measure, such as G,S1,S6. G is all the gas figures, GA is the same under the
            amsterdam hardfork, S3 gives S4 too, C is the capabilities at two sizes with L2's packing and
            audit, L1 is every read in a crowded world, L3 gives L2's first sync too, M is memory with L2's import,
            H is the coding harness, F is floods of requests, U is start-up and installed size,
            K is a host of many cells, L4 is replicas that die (it needs PostgreSQL), and LD is Loop D
  --check   Exit 1 if gas misses a target, or is over 2% above bench/committed-gas.json
  --commit  Write the measured gas to bench/committed-gas.json, and draw docs/images/gas.svg from that`;

type Measure = (progress: (message: string) => void) => Promise<Row | Row[]>;

let played: ReturnType<typeof import("./gas.ts").measureGas> | undefined;
const gas = () => (played ??= import("./gas.ts").then(({ measureGas }) => measureGas()));

const MEASURES: Record<string, Measure> = {
  G: async () => (await gas()).rows,
  GA: async () => (await (await import("./gas.ts")).measureGas("amsterdam")).rows,
  S1: async (progress) => (await import("./genesis-time.ts")).measureGenesisTime((await gas()).chain, progress),
  S2: async (progress) => (await import("./quickstart-time.ts")).measureQuickstart(progress),
  S3: async (progress) => (await import("./throughput.ts")).measureThroughput(progress),
  S5: async (progress) => (await import("./idle-node.ts")).measureIdleNode(progress),
  S6: async (progress) => (await import("./listing.ts")).measureListing(progress),
  S7: async (progress) => (await import("./skill-run.ts")).measureSkillRun(progress),
  U: async (progress) => (await import("./start-up.ts")).measureStartUp(progress),
  C: async (progress) => (await import("./capabilities.ts")).measureCapabilities(progress),
  L1: async (progress) => (await import("./reads.ts")).measureReads(progress),
  L3: async (progress) => (await import("./endurance.ts")).measureEndurance(progress),
  L4: async (progress) => (await import("./replicas/measure.ts")).measureReplicas(progress),
  H: async (progress) => (await import("./coding.ts")).measureCoding(progress),
  M: async (progress) => (await import("./memory.ts")).measureMemory(progress),
  F: async (progress) => (await import("./flood.ts")).measureFloods(progress),
  K: async (progress) => (await import("./hosting.ts")).measureHosting(progress),
  LD: async (progress) => (await import("./loop-d-time.ts")).measureLoopD(progress),
};

const flag = { type: "boolean", default: false } as const;
const options = { json: flag, only: { type: "string" }, check: flag, commit: flag, help: flag } as const;
const { values: flags } = parseArgs({ options, strict: false });
const unknown = Object.keys(flags).find((name) => !(name in options));

if (flags.help) console.log(USAGE);
else await command(flags.json === true, bench);

async function bench(terminal: Terminal) {
  if (unknown) throw new FogaError(`There is no option --${unknown}.`, { next: "See `npm run bench -- --help`." });

  const ids = typeof flags.only === "string" ? flags.only.toUpperCase().split(",") : Object.keys(MEASURES);
  const measures = ids.map((id) => {
    const measure = MEASURES[id.trim()];
    if (measure) return { id, measure };
    throw new FogaError(`There is no measure ${id}.`, { next: `Choose among ${Object.keys(MEASURES).join(", ")}.` });
  });

  const rows: Row[] = [];
  for (const { id, measure } of measures) {
    terminal.line(`Measuring ${id === "G" ? "gas" : id}...`);
    rows.push(...[await measure((message) => terminal.line([`  ${message}`, "dim"]))].flat());
  }

  terminal.line();
  for (const line of columns([
    ["Id", "Work", "Figure", "Baseline", "Ratio", "Target", "Met", "Document bytes"],
    ...rows.map(cellsOf),
  ])) {
    terminal.line(line);
  }
  terminal.document({ rows });

  if (flags.commit) await commitGas(rows.filter(({ unit }) => unit === "gas")).then(drawGasChart);
  if (flags.check) check((await gas()).rows);
}

function cellsOf({ id, work, unit, figure, baseline, ratio, target, met, transactions, documentBytes }: Row) {
  const amount = (value: number, count?: number) =>
    unit !== "gas" ? `${value} ${unit}` : grouped(value) + (count ? ` in ${count}` : "");
  return [
    id,
    work,
    amount(figure, transactions?.figure),
    amount(baseline, transactions?.baseline),
    ratio.toFixed(2),
    unit !== "gas" ? `${target} times` : amount(target, transactions?.target),
    met ? "yes" : "NO",
    documentBytes === undefined ? "" : grouped(documentBytes),
  ];
}

function check(rows: Row[]) {
  const worse = rows.filter(({ id, figure, met }) => !met || figure > allowedGas(id));
  if (worse.length === 0) return;
  throw new FogaError(
    `${worse.map(({ id }) => id).join(", ")}: over the target, or over 2% above the committed figure.`,
    {
      next: "Win the gas back or, if the rise is meant, run `npm run bench -- --only G,GA --commit`.",
    },
  );
}
