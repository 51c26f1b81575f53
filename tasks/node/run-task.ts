import { mkdir } from "node:fs/promises";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { PROVIDERS } from "../../agent/models/model.ts";
import { type ModelSettings, openModel } from "../../agent/models/open.ts";
import { FogaError } from "../../core/errors.ts";
import type { CellArguments } from "../cell/options.ts";
import { host } from "./host.ts";
import { runCell } from "./run.ts";

type Arguments = CellArguments &
  Partial<Record<"listen" | "model" | "modelName" | "interval" | "ticks" | "transcripts", string>> & {
    noHttp: boolean;
    once: boolean;
  };

const DAY_SECONDS = 86_400;

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  host(args, hre, {
    async start(catalog) {
      const { listen, transcripts } = args;
      const pace = paceOf(args);
      const model = await openModel(settingsOf(args, catalog.cell.config.runtime.model), process.env);
      if (transcripts !== undefined) {
        await mkdir(transcripts, { recursive: true, mode: 0o700 }).catch(({ message }: Error) => {
          throw new FogaError(`--transcripts must name a folder that can be written to (${message}).`);
        });
      }
      return runCell(catalog, { model, listen, http: !args.noHttp, transcripts, ...pace });
    },
  });

export function settingsOf(
  { model: typed, modelName }: Pick<Arguments, "model" | "modelName">,
  filed: ModelSettings,
): ModelSettings {
  const provider = PROVIDERS.find((name) => name === (typed?.trim().toLowerCase() ?? filed.provider));
  if (provider === undefined) throw new FogaError(`--model must be one of ${PROVIDERS.join(", ")}.`);
  return { ...filed, provider, model: modelName ?? filed.model };
}

function paceOf({ interval = "0", ticks, once }: Arguments) {
  const seconds = Number(interval);
  if (!(seconds >= 0 && seconds <= DAY_SECONDS)) throw new FogaError(`--interval must be 0 to ${DAY_SECONDS} seconds.`);
  if (ticks === undefined) return { intervalMs: seconds * 1000, ticks: once ? 1 : undefined };

  if (once) throw new FogaError("Give --once or --ticks, not both.");
  if (!/^[1-9]\d*$/.test(ticks.trim())) throw new FogaError("--ticks must be a whole number above zero.");
  return { intervalMs: seconds * 1000, ticks: Number(ticks) };
}
