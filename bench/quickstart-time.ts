import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { modulePath } from "../core/places.ts";
import { timeNode } from "./processes.ts";
import { median, type Row, ratioOf } from "./rows.ts";

const ROUNDS = 3;
const TARGET = 2.5;

const FOGA = modulePath("bin/foga");
const QUICKSTART = [FOGA, "quickstart", "--exit", "--port", "0", "--listen", "127.0.0.1:0"];
const DEPLOY = [FOGA, "ignition", "deploy", "foga/world"];

/** S2: the whole `quickstart` process, from no wallet to the end of its self-test, against deploying the world alone. */
export async function measureQuickstart(progress: (message: string) => void): Promise<Row> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const [quickstart, floor]: [number[], number[]] = [[], []];
  try {
    // The first round warms the caches of both commands, and does not count.
    for (let round = 0; round <= ROUNDS; round++) {
      const whole = await timeNode(QUICKSTART, { FOGA_HOME: join(scratch, String(round)) }, scratch);
      const deploy = await timeNode(DEPLOY, {}, scratch);
      progress(`quickstart ${whole.toFixed(1)} s; the world alone ${deploy.toFixed(1)} s`);
      if (round === 0) continue;
      quickstart.push(whole);
      floor.push(deploy);
    }
  } finally {
    await rm(scratch, { recursive: true });
  }

  const [figure, baseline] = [median(quickstart), median(floor)];
  const ratio = ratioOf(figure, baseline);
  const work = "quickstart, whole process";
  return { id: "S2", work, unit: "s", figure, baseline, ratio, target: TARGET, met: ratio <= TARGET };
}
