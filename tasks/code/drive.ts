import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { driveRun } from "../../agent/harness/drive.ts";
import { opening } from "../../agent/harness/opening.ts";
import type { Repository } from "../../agent/harness/repository.ts";
import { assertSameSource } from "../../agent/harness/start.ts";
import { isResumable, type Run } from "../../agent/harness/state.ts";
import { openMcpTools } from "../../agent/harness/tools/mcp.ts";
import { FogaError } from "../../core/errors.ts";
import { configuredServers } from "../../core/mcp/config.ts";
import { optionValue } from "../cell/arguments.ts";
import { untilStopped } from "../node/signals.ts";
import { type Desk, withRepository } from "./desk.ts";
import { chooseModel } from "./model.ts";
import type { Given, workOptions } from "./options.ts";
import { conclude, EXIT_OF, tellProgress } from "./report.ts";
import { listOf } from "./terms.ts";
import { chooseVerifier } from "./verifier.ts";
import { openView } from "./view.ts";

export type WorkArguments = Given<typeof workOptions> & { view?: boolean; json: boolean };

export const countOf = (flag: string, typed: string | undefined, least = 1, most = Number.MAX_SAFE_INTEGER) =>
  optionValue(flag, z.coerce.number().pipe(z.int().min(least).max(most)), typed);

export function toolchainOf({ toolchain = "" }: { toolchain?: string }): string[] {
  const folders = listOf(toolchain).map((folder) => resolve(folder));
  const missing = folders.find((folder) => !existsSync(folder));
  if (missing) throw new FogaError(`--toolchain names ${missing}, which does not exist.`, { next: "Check its path." });
  return folders;
}

/** Drives a run and tells its end. `begin` gives its id once all else is ready, so a bad option starts no run. */
export async function drive(
  desk: Desk,
  repository: Repository,
  args: WorkArguments,
  { begin, needsModel = true }: { begin(): Promise<string>; needsModel?: boolean },
): Promise<void> {
  const { store, terminal, json } = desk;
  const toolchain = toolchainOf(args);
  const pauseAfterTurns = countOf("--pause-after-turns", args.pauseAfterTurns);
  const servers = args.mcpConfig === undefined ? [] : await configuredServers(resolve(args.mcpConfig));
  const verifier = await chooseVerifier(desk, repository, args);
  const view = args.view ? openView(json) : undefined;

  const { close, ...means } = await opening(async (onClose) => {
    if (!needsModel) return {};
    const { model, standing, close: stopModel } = await chooseModel(args, terminal);
    onClose(stopModel);
    const mcp = await openMcpTools(servers);
    onClose(mcp.close);
    return {
      model: { ...model, hasOwnUrl: args.baseUrl !== undefined, isQualified: standing.isQualified },
      tools: [...mcp.tools, ...(view?.tools ?? [])],
    };
  });

  try {
    const run = await driveRun(store.db, await begin(), {
      ...means,
      repository,
      toolchain,
      verifier,
      pauseAfterTurns,
      signal: pauseSignal(),
      onEvent: view?.onEvent ?? ((event) => tellProgress(terminal, event)),
    });
    view?.show(run);
    conclude(terminal, run);
  } finally {
    await close();
  }
}

/** Ctrl-C pauses. */
function pauseSignal(): AbortSignal {
  const pause = new AbortController();
  void untilStopped().then(() => {
    process.exitCode = EXIT_OF.paused;
    pause.abort();
  });
  return pause.signal;
}

export async function resume(desk: Desk, run: Run, args: WorkArguments): Promise<void> {
  if (!isResumable(run)) return conclude(desk.terminal, run);
  const withModel = withEarlierModel(args, run);
  desk.terminal.line(`Resuming run ${run.id}.`);
  await withRepository(run.repository, async (repository) => {
    await assertSameSource(run, repository);
    const work = { begin: async () => run.id, needsModel: run.replaces === undefined };
    await drive(desk, repository, withModel, work);
  });
}

/** The run's model serves again, unless another is named. A server's URL is not kept, since it may hold a key. */
function withEarlierModel(args: WorkArguments, { model }: Run): WorkArguments {
  if (!model || (args.profile ?? args.model ?? args.modelName) !== undefined) return args;
  if (model.profile) return { ...args, profile: model.profile };
  if (model.hasOwnUrl && args.baseUrl === undefined) {
    throw new FogaError("This run's model was at a --base-url, and no other server is sent its work unasked.", {
      next: "Give --base-url again.",
    });
  }
  return { ...args, model: model.provider, modelName: model.name };
}
