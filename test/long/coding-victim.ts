// Starts a run in this folder as `foga code` would, and kills itself at the first event of the given kind.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { driveRun } from "../../agent/harness/drive.ts";
import { openRepository } from "../../agent/harness/repository.ts";
import { startRun } from "../../agent/harness/start.ts";
import { freezeTask } from "../../agent/harness/task.ts";
import { openModel } from "../../agent/models/open.ts";
import { fogaHome } from "../../core/places.ts";
import { openStore } from "../../core/store/store.ts";

const [kind, authority] = process.argv.slice(2);
const dieAt = (type) => type === kind && process.kill(process.pid, "SIGKILL");

mkdirSync(join(fogaHome(), "code"), { recursive: true });
const { db } = (await openStore(join(fogaHome(), "code/history.db"))).cell("code");
const repository = await openRepository(".");
const base = await repository.commitOf("HEAD");
const id = await startRun(db, repository, freezeTask({ goal: "Fix", base, checks: ["node test/add.js"], authority }));
dieAt("started");
const model = await openModel({ provider: "openai-compatible", model: "scripted", timeoutSeconds: 60 }, process.env);
await driveRun(db, id, { repository, model, onEvent: ({ type }) => dieAt(type) });
