import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { QUICKJS_PROFILE } from "../core/sandbox/manifest.ts";
import { FEATURES } from "../features/index.ts";
import { executeHeld } from "../features/skills/execute.ts";
import { createCatalog } from "../node/catalog/catalog.ts";
import { callerOf } from "../tasks/capabilities/caller.ts";
import { bornCell } from "./cell.ts";
import { median, millisecondsOf, type Row, ratioOf } from "./rows.ts";

const ROUNDS = 41;
const WARM_UP = 100;
const TARGET = 0.1;

const ECHO = {
  "SKILL.md": "# Echo\n",
  "main.js": "export default (input) => input;\n",
  "manifest.json": JSON.stringify({
    schemaVersion: "1.0",
    name: "echo",
    skillVersion: "1.0.0",
    summary: "Answers with its input.",
    entrypoint: "main.js",
    "x-entry-profile": QUICKJS_PROFILE,
  }),
};

/**
 * S7: a held skill packed from disk, compared with its token and run, against starting a restricted Node that does
 * nothing. The whole of `skill_run`, with its gates and durable records, is told beside it. Medians count.
 */
export async function measureSkillRun(progress: (message: string) => void): Promise<Row> {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const { cell } = await bornCell(scratch, { tenders: 0 });
  const catalog = createCatalog(cell, FEATURES);
  let serial = 0;

  async function invoke(name: string, input: object) {
    const answer = await catalog.invoke(name, input, callerOf({}));
    if (!answer.ok) throw new Error(`${name} was refused: ${answer.reason}`);
  }
  async function run() {
    const { answer } = await executeHeld(cell, "echo", { serial: ++serial });
    if (answer !== `{"serial":${serial}}`) throw new Error(`The skill answered ${answer}.`);
  }
  const request = () => invoke("skill_run", { skill: "echo", input: { serial: ++serial } });
  const startNode = () => promisify(execFile)(process.execPath, ["--permission", "--eval", ""], { env: {} });

  try {
    const folder = join(cell.config.skills.dir, "echo");
    await mkdir(folder);
    for (const [file, text] of Object.entries(ECHO)) await writeFile(join(folder, file), text);
    await invoke("skill_mint", { skill: "echo" });
    for (let round = 0; round < WARM_UP; round++) await request();

    const [runs, requests, starts]: [number[], number[], number[]] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      runs.push(await millisecondsOf(run));
      requests.push(await millisecondsOf(request));
      starts.push(await millisecondsOf(startNode));
    }

    const [figure, baseline] = [median(runs), median(starts)];
    progress(`a run ${figure} ms; the whole of skill_run ${median(requests)} ms; starting Node ${baseline} ms`);
    const ratio = ratioOf(figure, baseline);
    const work = "a trivial skill: packed, checked, run";
    return { id: "S7", work, unit: "ms", figure, baseline, ratio, target: TARGET, met: ratio <= TARGET };
  } finally {
    await cell.close();
    await rm(scratch, { recursive: true });
  }
}
