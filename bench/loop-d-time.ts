import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { modulePath } from "../core/places.ts";
import { median, type Row, ratioOf } from "./rows.ts";

const ROUNDS = 3;
/** The original publishes "under a minute". */
const BASELINE_SECONDS = 60;
const TARGET_SECONDS = 15;

/** The whole `loop-d` process with the stub, its chain and world included. A run in which a row fails is an error. */
export async function measureLoopD(progress: (message: string) => void): Promise<Row> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const samples: number[] = [];
  try {
    for (let round = 1; round <= ROUNDS; round++) {
      const args = [modulePath("bin/foga"), "loop-d", "--seed", String(round), "--dir", join(scratch, String(round))];
      const start = performance.now();
      await promisify(execFile)(process.execPath, args, { cwd: scratch });
      samples.push((performance.now() - start) / 1000);
      progress(`Loop D with the seed ${round}: ${samples.at(-1)?.toFixed(1)} s`);
    }
  } finally {
    await rm(scratch, { recursive: true });
  }

  const figure = median(samples);
  return {
    id: "Loop D",
    work: "the stub's run, whole process",
    unit: "s",
    figure,
    baseline: BASELINE_SECONDS,
    ratio: ratioOf(figure, BASELINE_SECONDS),
    target: ratioOf(TARGET_SECONDS, BASELINE_SECONDS),
    met: figure <= TARGET_SECONDS,
  };
}
