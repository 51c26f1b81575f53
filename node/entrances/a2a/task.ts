import { Task, TaskState } from "@a2a-js/sdk";
import type { Json } from "../../../core/formats/json.ts";
import type { Caller } from "../../caller.ts";
import { headingOf, type Refused } from "../../catalog/answer.ts";

/** Where a task stands. `text` and `foga` make its status message; an artifact's data goes under `foga` too. */
export type Progress = { state: TaskState; text: string; foga?: Json; artifact?: { name: string; foga: Json } };

/** All that the last step of a tender needs, so that a restart repeats the very same request. */
export type Submission = { jobId: string; resultHash: string; answerHash: string };

export type StoredTask = {
  id: string;
  contextId: string;
  /** As it was when it gave the work, which goes on under this name after a restart. */
  caller: Caller;
  /** The caller's messages, as they travel. */
  history: { messageId: string }[];
  progress: Progress;
  updatedAt: number;
  tokenId?: string;
  /** Set just before the submission goes out. From then on the task cannot be cancelled. */
  submission?: Submission;
  /** The hold of its latest step that was held. */
  holdId?: string;
};

/** All that a caller is told of a bug. */
export const INTERNAL_ERROR = "Internal error.";

export const WORKING: Progress = {
  state: TaskState.TASK_STATE_WORKING,
  text: "The cell is at work. GetTask tells how it ends.",
};

const needsInput = ({ progress }: StoredTask) => progress.state === TaskState.TASK_STATE_INPUT_REQUIRED;

/** A task waits for its caller to name a tender, or is held for the owner's approval. */
export const isWaiting = (task: StoredTask) => needsInput(task) && task.holdId === undefined;
export const isHeld = (task: StoredTask) => needsInput(task) && task.holdId !== undefined;
export const isWorking = ({ progress }: StoredTask) => progress.state === TaskState.TASK_STATE_WORKING;

export const heldBy = ({ gate, reason, decisionId, holdId }: Refused): Progress => ({
  state: TaskState.TASK_STATE_INPUT_REQUIRED,
  text: `${headingOf(gate)}: ${reason}`,
  foga: { gate, reason, decisionId, holdId },
});

/** A gate's refusal rejects a task. What went wrong after the gates, or in their place, fails it. */
export const endedBy = ({ gate, reason, decisionId }: Refused): Progress => ({
  state: ["execution", "unavailable"].includes(gate) ? TaskState.TASK_STATE_FAILED : TaskState.TASK_STATE_REJECTED,
  text: `${headingOf(gate)}: ${reason}`,
  foga: { gate, reason, decisionId },
});

const dataPart = (foga: Json) => ({ data: { foga }, mediaType: "application/json" });

export function wireTask(task: StoredTask, { historyLength = Infinity, includeArtifacts = true } = {}): Task {
  const { id, contextId, history, updatedAt } = task;
  const { state, text, foga, artifact } = task.progress;
  const parts = [{ text }, ...(foga === undefined ? [] : [dataPart(foga)])];
  const message = { messageId: `${id}:${state}`, role: "ROLE_AGENT", taskId: id, contextId, parts };
  const artifacts = artifact && includeArtifacts ? [artifact] : [];

  return Task.fromJSON({
    id,
    contextId,
    status: { state, message, timestamp: new Date(updatedAt).toISOString() },
    artifacts: artifacts.map(({ name, foga }) => ({ artifactId: name, name, parts: [dataPart(foga)] })),
    history: history
      .slice(Math.max(0, history.length - historyLength))
      .map((each) => ({ ...each, taskId: id, contextId })),
  });
}
