import { hash, randomUUID } from "node:crypto";
import {
  type CancelTaskRequest,
  type GetTaskRequest,
  type ListTasksRequest,
  type SendMessageRequest,
  TaskState,
} from "@a2a-js/sdk";
import {
  A2AError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotCancelableError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from "@a2a-js/sdk/errors";
import type { A2ARequestHandler } from "@a2a-js/sdk/server";
import { z } from "zod";
import { StoreUnavailable } from "../../../core/store/engine.ts";
import { type Caller, reaches, seesRecordOf } from "../../caller.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { STORE_UNAVAILABLE } from "../../catalog/refusals.ts";
import { checked, readMessage } from "./message.ts";
import { quote } from "./quote.ts";
import type { Tasks } from "./store.ts";
import {
  INTERNAL_ERROR,
  isHeld,
  isWaiting,
  isWorking,
  type Progress,
  type StoredTask,
  WORKING,
  wireTask,
} from "./task.ts";
import type { TenderWorker } from "./tender.ts";

type Desk = { catalog: Catalog; tasks: Tasks; worker: TenderWorker; caller: Caller };

type Received = ReturnType<typeof readMessage>;

const CANCELED: Progress = { state: TaskState.TASK_STATE_CANCELED, text: "Cancelled. Nothing was submitted." };
const WAITING: Progress = {
  state: TaskState.TASK_STATE_INPUT_REQUIRED,
  text: 'Which tender? Send {"foga":{"tokenId":"<its id>"}} with this taskId.',
};

const view = z.object({ historyLength: z.int().nonnegative().optional() });
const listing = view.extend({
  pageSize: z.int().min(1).max(100).default(50),
  pageToken: z.string().regex(/^\d{0,15}$/, "is not one that this cell gave"),
  status: z.int().nonnegative("is not a task state"),
  statusTimestampAfter: z.iso.datetime({ offset: true }).transform(Date.parse).optional(),
  includeArtifacts: z.boolean().default(false),
});

function unsupported(): never {
  throw new UnsupportedOperationError(
    "This cell neither streams nor has an extended card. Follow a task with GetTask.",
  );
}

function noPush(): never {
  throw new PushNotificationNotSupportedError("This cell sends no notifications. Follow a task with GetTask.");
}

/** The protocol's methods, as one caller meets them. The SDK carries them in either version. */
export const methodsFor = (desk: Desk): A2ARequestHandler => ({
  sendMessage: shielded(desk, send),
  getTask: shielded(desk, get),
  cancelTask: shielded(desk, cancel),
  listTasks: shielded(desk, list),

  // The SDK asks for the card only to see whether a 0.3 client may stream.
  getAgentCard: unsupported,
  getAuthenticatedExtendedAgentCard: unsupported,
  sendMessageStream: unsupported,
  resubscribe: unsupported,
  createTaskPushNotificationConfig: noPush,
  getTaskPushNotificationConfig: noPush,
  listTaskPushNotificationConfigs: noPush,
  deleteTaskPushNotificationConfig: noPush,
});

/** The SDK passes on the words of any error, and those of a bug may tell of this machine. */
function shielded<Request, Result>(desk: Desk, method: (desk: Desk, request: Request) => Promise<Result>) {
  return (request: Request) =>
    method(desk, request).catch((error) => {
      if (error instanceof A2AError) throw error;
      if (error instanceof StoreUnavailable) throw new A2AError(STORE_UNAVAILABLE);
      desk.catalog.cell.log.error({ err: error }, "An A2A request met a bug");
      throw new A2AError(INTERNAL_ERROR);
    });
}

/** Callers without a credential share one id, so no task is theirs to see again. */
const hasRecords = (caller: Caller) => seesRecordOf(caller, caller.id);

async function visibleTask({ tasks, caller }: Desk, id: unknown): Promise<StoredTask> {
  if (typeof id !== "string" || id === "") throw new RequestMalformedError("The request needs a task's id.");
  const task = await tasks.find(id);
  if (task && seesRecordOf(caller, task.caller.id)) return task;
  throw new TaskNotFoundError("You have no task with that id.");
}

async function get(desk: Desk, request: GetTaskRequest) {
  return wireTask(await visibleTask(desk, request.id), checked(view, request));
}

async function send(desk: Desk, { message, configuration }: SendMessageRequest) {
  if (configuration?.taskPushNotificationConfig) noPush();
  const shown = checked(view, configuration ?? {});
  const received = readMessage(message);
  return wireTask(await (received.taskId ? carryOn(desk, received) : open(desk, received)), shown);
}

async function open(desk: Desk, { messageId, contextId, stored, wish }: Received): Promise<StoredTask> {
  const { catalog, tasks, caller } = desk;
  const id = hasRecords(caller) ? idOf(caller, messageId) : randomUUID();
  const { mode, tokenId } = wish;
  const canWait = tokenId === undefined && hasRecords(caller);
  const progress = mode === "quote" ? await quote(catalog, caller, wish) : canWait ? WAITING : WORKING;

  const added = await tasks.add({
    id,
    contextId: contextId || randomUUID(),
    caller,
    history: [stored],
    tokenId,
    progress,
  });
  return added ? begin(desk, added) : visibleTask(desk, id);
}

async function begin({ tasks, worker }: Desk, task: StoredTask): Promise<StoredTask> {
  if (!isWorking(task)) return task;
  const work = worker.start(task);
  if (reaches(task.caller, "act")) return task;

  // The catalog refuses its first step at once, so the reply can say so.
  await work;
  return (await tasks.find(task.id)) ?? task;
}

/** The same caller and message name the same task, so a repeated request does nothing more. */
const idOf = ({ id }: Caller, messageId: string) => hash("sha256", `${id}\n${messageId}`).slice(0, 32);

async function carryOn(desk: Desk, { messageId, taskId, contextId, stored, wish: { tokenId } }: Received) {
  const { tasks, caller } = desk;
  const task = await visibleTask(desk, taskId);
  if (task.history.some((earlier) => earlier.messageId === messageId)) return task;

  if (contextId && contextId !== task.contextId) throw new RequestMalformedError("The task is in another context.");
  if (task.caller.id !== caller.id) throw new UnsupportedOperationError("Only its own caller can continue a task.");
  if (isHeld(task)) return task;
  if (!isWaiting(task))
    throw new UnsupportedOperationError("The task takes no more messages. Send one without a taskId.");
  if (tokenId === undefined) return task;

  const changes = { caller, tokenId, progress: WORKING, history: [...task.history, stored] };
  const changed = await tasks.change(taskId, isWaiting, changes);
  return changed ? begin(desk, changed) : visibleTask(desk, taskId);
}

async function cancel(desk: Desk, { id }: CancelTaskRequest) {
  const seen = await visibleTask(desk, id);
  // A hold that outlived its task could still be approved.
  const isWithdrawn = isHeld(seen) && (await desk.catalog.invoke("hold_veto", { holdId: seen.holdId }, seen.caller)).ok;
  const isCancelable = (task: StoredTask) =>
    isWithdrawn || isWaiting(task) || (isWorking(task) && task.submission === undefined);
  const canceled = await desk.tasks.change(id, isCancelable, { progress: CANCELED });
  if (canceled) return wireTask(canceled);
  throw new TaskNotCancelableError("The task is finished, or its submission is on its way.");
}

async function list({ tasks, caller }: Desk, request: ListTasksRequest) {
  const { pageSize, pageToken, status, statusTimestampAfter, ...shown } = checked(listing, request);
  if (!hasRecords(caller)) return { tasks: [], nextPageToken: "", pageSize, totalSize: 0 };

  const page = await tasks.list({
    caller: caller.id,
    state: status || undefined,
    contextId: request.contextId || undefined,
    since: statusTimestampAfter,
    from: pageToken ? Number(pageToken) : undefined,
    size: pageSize,
  });
  const listed = page.tasks.map((task) => wireTask(task, shown));
  return { tasks: listed, nextPageToken: String(page.next ?? ""), pageSize, totalSize: page.total };
}
