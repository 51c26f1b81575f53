import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { driveRun } from "../agent/harness/drive.ts";
import { openRepository } from "../agent/harness/repository.ts";
import { startRun } from "../agent/harness/start.ts";
import { freezeTask } from "../agent/harness/task.ts";
import type { Model, ToolUse } from "../agent/models/model.ts";
import { openStore } from "../core/store/store.ts";
import { median, type Row, ratioOf } from "./rows.ts";

const [SMALL, LARGE] = [100, 10_000];
const TURNS = 9;
const FILES_PER_FOLDER = 50;

/** Each cost, and how many times larger it may be in a repository a hundred times the size. */
const COSTS = [
  { key: "reading", work: "a turn that reads a file", target: 2 },
  { key: "patching", work: "a turn that patches a file", target: 10 },
  { key: "starting", work: "a run's start", target: 120 },
  { key: "verifying", work: "a verification, less its checks", target: 120 },
] as const;

/** H: the coding harness's own time, with a model that answers at once, at 10,000 files against 100. */
export async function measureCoding(progress: (message: string) => void): Promise<Row[]> {
  const [small, large] = [await costsAt(SMALL), await costsAt(LARGE)];
  return COSTS.map(({ key, work: name, target }) => {
    const [figure, baseline] = [large[key], small[key]];
    const work = `${name}: ${LARGE} files against ${SMALL}`;
    progress(`${work}: ${figure} ms and ${baseline} ms`);
    const ratio = ratioOf(figure, baseline);
    return { id: "H", work, unit: "ms", figure, baseline, ratio, target, met: ratio <= target };
  });
}

async function costsAt(files: number) {
  const scratch = await mkdtemp(join(tmpdir(), "foga-bench-"));
  const repository = await openRepository(repositoryOf(join(scratch, "repository"), files));
  const store = await openStore(join(scratch, "history.db"));
  try {
    const { db } = store.cell("code");
    const base = await repository.commitOf("HEAD");
    const task = freezeTask({ goal: "Add files.", base, checks: ["true"], protected: ["d0"], authority: "tender" });
    const run = await driveRun(db, await startRun(db, repository, task), { repository, model: scripted() });
    if (run.status !== "accepted" || run.candidate?.files.length !== TURNS) throw new Error(`The run ${run.status}.`);

    const timesOf = (type: string) => run.events.filter((event) => event.type === type).map(({ at }) => at.getTime());
    const requests = timesOf("request");
    const turns = requests.slice(1).map((time, index) => time - (requests[index] ?? 0));
    const checking = run.verification?.checks[0]?.durationMs ?? 0;
    return {
      reading: median(turns.slice(0, TURNS)),
      patching: median(turns.slice(TURNS)),
      starting: Math.min(...requests) - run.startedAt.getTime(),
      verifying: Math.max(...timesOf("verification")) - Math.max(...timesOf("response")) - checking,
    };
  } finally {
    await Promise.all([store.close(), repository.close()]);
    await rm(scratch, { recursive: true });
  }
}

function repositoryOf(root: string, files: number): string {
  for (let index = 0; index < files; index++) {
    const folder = join(root, `d${Math.floor(index / FILES_PER_FOLDER)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${index}.js`), `export const value = ${index};\n`.repeat(80));
  }
  const settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Begin"],
    ["repack", "-adq"],
  ]) {
    execFileSync("git", [...settings, ...args], { cwd: root, env: { PATH: process.env.PATH } });
  }
  return root;
}

function scripted(): Model {
  const each = (name: string, inputOf: (turn: number) => object) =>
    Array.from(
      { length: TURNS },
      (_, turn): ToolUse => ({ type: "tool-use", id: name + turn, name, input: inputOf(turn) }),
    );
  const calls = [
    ...each("read_file", (turn) => ({ path: `d0/${turn}.js` })),
    ...each("apply_patch", (turn) => ({ patch: `--- /dev/null\n+++ b/d1/new-${turn}.js\n@@ -0,0 +1 @@\n+0;\n` })),
  ];
  const respond = async () => ({ blocks: calls.splice(0, 1), tokens: 0 });
  return { provider: "stub", name: "scripted", isRuleTable: true, respond };
}
