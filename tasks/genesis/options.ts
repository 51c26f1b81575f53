import { FogaError } from "../../core/errors.ts";
import type { ZkMode } from "./scene.ts";
import { STEPS, type Step, stepOf } from "./steps.ts";

/** The `genesis` task's arguments, as typed. */
export type GenesisArguments = {
  until: string;
  store?: string;
  world?: string;
  out?: string;
  zk?: string;
  crashBefore?: string;
  crashAfter?: string;
  keep: boolean;
  port: number;
  json: boolean;
};

const ZK_MODES: ZkMode[] = ["require", "skip"];

export function choice<T extends string>(option: string, given: string, choices: readonly T[]): T {
  const chosen = choices.find((candidate) => candidate.toLowerCase() === given.trim().toLowerCase());
  if (chosen !== undefined) return chosen;
  throw new FogaError(`${option} cannot be "${given}".`, { next: `Choose one of ${choices.join(", ")}.` });
}

/** Refuses what cannot work, before anything is started. */
export function readOptions(args: GenesisArguments, isEphemeral: boolean): { until: Step; zk?: ZkMode } {
  const until = choice("--until", args.until, STEPS);
  const zk = args.zk === undefined ? undefined : choice("--zk", args.zk, ZK_MODES);

  for (const [option, key] of [
    ["--crash-before", args.crashBefore],
    ["--crash-after", args.crashAfter],
  ]) {
    if (key === undefined || (/^T\d\.\S+$/.test(key) && stepOf(key) <= until)) continue;
    throw new FogaError(`${option} names no operation of T0 to ${until}: "${key}".`, {
      next: "Give a key such as T3.A.submit. The report and `genesis status` list them all.",
    });
  }

  if (args.keep && !isEphemeral) {
    throw new FogaError("--keep serves the in-process chain, and this network is a chain of its own.", {
      next: "Leave out either --keep or --network.",
    });
  }
  if (args.keep && !(args.port > 0 && args.port < 65_536)) {
    throw new FogaError(`--port cannot be ${args.port}.`, { next: "Choose a port from 1 to 65535." });
  }
  return { until, zk };
}
