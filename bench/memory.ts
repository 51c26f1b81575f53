import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Proposal } from "../agent/memory/events.ts";
import { CELL_ONTOLOGY } from "../agent/memory/ontology.ts";
import { stringify } from "../core/formats/json.ts";
import { FEATURES } from "../features/index.ts";
import { CELL_SPACE } from "../features/memory/experience.ts";
import { storedSpace } from "../features/memory/storage.ts";
import { createCatalog } from "../node/catalog/catalog.ts";
import { callerOf } from "../tasks/capabilities/caller.ts";
import { exportSpace, importSpace } from "../tasks/memory/transfer.ts";
import { bornCell, shareChain } from "./cell.ts";
import { memoryRow, peakOf } from "./command.ts";
import { median, millisecondsOf, type Row, ratioOf } from "./rows.ts";

const SIZES = [10_000, 100_000] as const;
const IMPORTED = [500, 5000] as const;
const IN_A_WRITE = 100;
const ROUNDS = 41;
const BY = { kind: "rule", name: "bench" } as const;

/** Four claims to a subject: a promise, an outcome that breaks every third one, a deadline, and a note in words. */
export function claimAt(serial: number): Proposal<"claim"> {
  const party = serial >> 2;
  const said = [
    { axis: "payment", value: "prompt", basis: "speculative", text: `Promises prompt payment ${serial}` },
    { axis: "payment", value: party % 3 ? "prompt" : "refused", basis: "observed", text: `Ruled on work ${serial}` },
    { axis: "commitment", value: `day ${serial}`, basis: "interpreted", text: `Will deliver batch ${serial}` },
    { axis: "note", basis: "interpreted", text: `Prefers weekly reports ${serial}` },
  ] as const;
  return { kind: "claim", subject: `party${party}`, confidence: 0.9, ...(said[serial % 4] ?? said[0]) };
}

/** A write and a context through the catalog, in two stores of very different size. Their rounds alternate. */
export async function measureMemory(progress: (message: string) => void): Promise<Row[]> {
  const dir = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const rigs = await Array.fromAsync(SIZES, async (size) => {
    const born = await bornCell(await mkdtemp(join(dir, "cell-")), {
      tenders: 0,
      overrides: { groups: ["memory"] },
    });
    const { cell } = born;
    return {
      size,
      born,
      cell,
      catalog: createCatalog(cell, FEATURES),
      writes: [] as number[],
      contexts: [] as number[],
    };
  });
  type Rig = (typeof rigs)[number];

  async function fill({ cell }: Rig, name: string, claims: number, inAWrite: number): Promise<void> {
    const space = storedSpace(cell.store, { ...CELL_SPACE, name });
    let { version } = await space.write({ basedOn: 0, by: BY, change: { type: "open", ontology: CELL_ONTOLOGY } });
    for (let first = 0; first < claims; first += inAWrite) {
      const proposals = Array.from({ length: inAWrite }, (_, index) => claimAt(first + index));
      ({ version } = await space.write({
        basedOn: version,
        by: BY,
        change: { type: "record", source: "bench", proposals },
      }));
      if (first > 0 && first % 20_000 === 0) progress(`${first} claims of ${claims}`);
    }
  }

  const timed = ({ catalog }: Rig, name: string, input: object) =>
    millisecondsOf(async () => {
      const answer = await catalog.invoke(name, { space: "big", ...input }, callerOf({}));
      if (!answer.ok) throw new Error(`${name} was refused: ${stringify(answer)}`);
    });

  function rowOf(id: string, work: string, [baseline = 0, figure = 0]: number[], target: number): Row {
    const ratio = ratioOf(figure, baseline);
    return { id, work, unit: "ms", figure, baseline, ratio, target, met: ratio <= target };
  }

  try {
    for (const rig of rigs) await fill(rig, "big", rig.size, IN_A_WRITE);
    for (let round = 0; round < ROUNDS; round++) {
      for (const rig of rigs) {
        // Old subjects from all over the space, each of which gains a contradiction.
        const subject = `party${Math.floor((rig.size / 4 / ROUNDS) * round)}`;
        const proposals = [{ ...claimAt(1), subject, value: "late", text: "Paid for the work a week late" }];
        const basedOn = 1 + rig.size / IN_A_WRITE + round;
        rig.writes.push(await timed(rig, "memory_record", { basedOn, source: "bench", proposals }));
        rig.contexts.push(await timed(rig, "memory_context", { subjects: [subject], query: "weekly payment" }));
      }
    }

    const [imports, peaks]: [number[], number[]] = [[], []];
    for (const rig of rigs.slice(0, 1)) {
      const rpc = await shareChain(rig.born);
      for (const claims of IMPORTED) {
        const path = join(dir, `${claims}.jsonl`);
        await fill(rig, `out-${claims}`, claims, 2);
        await exportSpace(rig.catalog, `out-${claims}`, path);
        const importInto = (name: string) => millisecondsOf(() => importSpace(rig.catalog, `${name}-${claims}`, path));
        imports.push(median(await Array.fromAsync(["first", "second", "third"], importInto)));
        peaks.push(await peakOf(rig.born, ["memory", "import", `weighed-${claims}`, path]));
      }
      rpc.close();
    }

    const importing = `memory import: ${IMPORTED[1]} claims against ${IMPORTED[0]}`;
    const sizes = `${SIZES[1]} claims against ${SIZES[0]}`;
    return [
      rowOf(
        "M",
        `memory_record: ${sizes}`,
        rigs.map(({ writes }) => median(writes)),
        2,
      ),
      rowOf(
        "M",
        `memory_context: ${sizes}`,
        rigs.map(({ contexts }) => median(contexts)),
        2,
      ),
      rowOf("L2", importing, imports, 12),
      memoryRow("L2", importing, peaks),
    ];
  } finally {
    for (const { cell } of rigs) await cell.close();
    await rm(dir, { recursive: true });
  }
}
