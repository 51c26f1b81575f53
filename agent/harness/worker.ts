import { hash } from "node:crypto";
import { FogaError } from "../../core/errors.ts";
import { type Model, ModelFailure, type ToolUse } from "../models/model.ts";
import type { DriveOptions } from "./drive.ts";
import type { RunEvent } from "./events.ts";
import { opening } from "./opening.ts";
import { interruptionOf, SYSTEM } from "./prompts.ts";
import type { Run } from "./state.ts";
import { builtInTools } from "./tools/built-in.ts";
import { type Outcome, outcomeOf, type WorkerTool } from "./tools/tool.ts";
import { openWorkspace, type Workspace, workspaceDir } from "./workspace.ts";

export type Note = (...events: RunEvent[]) => Promise<void>;
export type Worker = Awaited<ReturnType<typeof openWorker>>;

/** The model and its tools in a run's workspace. It refuses a workspace that is not as the history left it. */
export async function openWorker(run: Run, options: DriveOptions, note: Note) {
  const { model } = options;
  if (!model) throw new FogaError(`The run ${run.id} needs a model.`);
  const isNew = run.tree === undefined;
  return opening(async (onClose) => {
    const workspace = await openWorkspace(workspaceDir(run.id), options, run.task, { isNew });
    onClose(workspace.close);
    return workerIn(workspace, run, model, [...builtInTools(workspace), ...(options.tools ?? [])], note);
  });
}

async function workerIn(workspace: Workspace, run: Run, model: Model, tools: readonly WorkerTool[], note: Note) {
  const found = await workspace.fingerprint();
  const changed = run.tree && run.tree !== found ? await workspace.changed(run.tree, found) : [];
  // Only a call that was cut short can account for a difference.
  if (changed.length > 0 && !run.begun?.mayWrite) {
    throw new FogaError(`The workspace ${workspace.dir} has changed since the run stopped: ${changed.join(", ")}.`, {
      next: "Put those files back as they were, or start a new run.",
    });
  }
  if (run.tree === undefined) await note({ type: "fingerprint", tree: found });

  async function ask(signal: AbortSignal): Promise<void> {
    const offered = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    const prompt = { system: SYSTEM, tools: offered, messages: run.messages };
    const promptHash = hash("sha256", JSON.stringify(prompt));
    await note({ type: "request", turn: run.used.turns + 1, tools: tools.map(({ name }) => name), promptHash });

    const reply = await model.respond(prompt, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      // A reply that was paid for and cut off is the model's to do better.
      if (error instanceof ModelFailure && error.tokens > 0) {
        return { blocks: [], tokens: error.tokens, failure: error.message };
      }
      throw error;
    });
    await note({ type: "response", ...reply });
  }

  /** The call is recorded before it runs, and one that was recorded never runs again. */
  async function call(use: ToolUse, signal: AbortSignal): Promise<void> {
    let outcome: Outcome = { output: interruptionOf(changed), isError: true };
    if (!run.begun) {
      const tool = tools.find(({ name }) => name === use.name);
      await note({ type: "tool-call", call: use, mayWrite: tool?.mayWrite ?? false });
      outcome = await outcomeOf(tool, use, signal);
    }
    const tree = run.begun?.mayWrite ? await workspace.fingerprint() : undefined;
    await note(
      { type: "tool-result", result: { type: "tool-result", id: use.id, name: use.name, ...outcome } },
      ...(tree ? [{ type: "fingerprint", tree } as const] : []),
    );
  }

  async function candidate(): Promise<RunEvent> {
    return { type: "candidate", candidate: await workspace.candidateOf(await workspace.fingerprint()) };
  }

  return { ask, call, candidate };
}
