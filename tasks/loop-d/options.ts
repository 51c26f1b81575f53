import { randomInt } from "node:crypto";
import { mkdir, readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { PROVIDERS } from "../../agent/models/model.ts";
import { FogaError } from "../../core/errors.ts";
import { assertWritable } from "../../core/files.ts";
import { fogaHome } from "../../core/places.ts";
import { choice } from "../capabilities/caller.ts";

export type LoopArguments = Partial<Record<"modelName" | "seed" | "dir" | "out", string>> &
  Record<"model" | "idle" | "wait", string> &
  Record<"noRecovery" | "json", boolean>;

export type Options = ReturnType<typeof readOptions>;

export function readOptions(args: LoopArguments) {
  const stamp = new Date().toISOString().replace(/[-:.]/g, "");
  const dir = resolve(args.dir ?? join(fogaHome(), "loop-d", stamp));
  return {
    provider: choice("model", args.model, [...PROVIDERS, "external"]),
    modelName: args.modelName?.trim() || undefined,
    seed: args.seed?.trim() || String(randomInt(1_000_000)),
    isKilled: !args.noRecovery,
    dir,
    out: resolve(args.out ?? join(dir, "evidence.json")),
    idleSeconds: seconds("idle", args.idle),
    waitSeconds: seconds("wait", args.wait),
  };
}

function seconds(option: string, given: string): number {
  if (Number(given) > 0) return Number(given);
  throw new FogaError(`--${option} cannot be ${given}.`, { next: "Give a number of seconds above zero." });
}

/** An earlier run's folder may hold keys with ether, so nothing is ever cleared. */
export async function prepareFolder({ dir, out }: Options): Promise<void> {
  const next = "Name a new or empty folder with --dir.";
  const entries = await mkdir(dir, { recursive: true, mode: 0o700 })
    .then(() => readdir(dir))
    .catch(({ code }) => Promise.reject(new FogaError(`${dir} cannot be used as a folder (${code}).`, { next })));
  if (entries.length > 0) throw new FogaError(`${dir} is not empty.`, { next });
  await assertWritable(out);
}
