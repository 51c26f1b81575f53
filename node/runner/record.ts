import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Model, Prompt } from "../../agent/models/model.ts";
import type { Cell } from "../cell.ts";
import { type Conversation, hashOf } from "./conversation.ts";

type Finished = Omit<Prompt, "messages"> & { block: bigint; model: Model; conversations: Conversation[] };

/** Journals a tick as counts, ids and hashes. Its words are kept only if there is a folder for `transcripts`. */
export async function recordTick({ store, log }: Cell, tick: Finished, transcripts?: string): Promise<void> {
  const { block, model, system, tools, conversations } = tick;
  const who = { provider: model.provider, model: model.name };
  const trajectory = { system, tools, conversations: conversations.map(({ messages }) => messages) };
  const trajectoryHash = hashOf(trajectory);

  const total = (name: keyof Conversation["counts"]) =>
    conversations.reduce((sum, { counts }) => sum + counts[name], 0);
  const steps = conversations.flatMap(({ steps }) => steps);
  const summary = {
    block: Number(block),
    ...who,
    modelCalls: total("modelCalls"),
    tokens: total("tokens"),
    toolCalls: total("toolCalls"),
    acts: total("acts"),
  };
  const decisions = steps.flatMap(({ answer }) => answer.decisionId ?? []);
  const refusals = steps.flatMap(({ capability, answer }) =>
    answer.ok ? [] : { capability, gate: answer.gate, decisionId: answer.decisionId },
  );

  for (const reason of conversations.flatMap(({ failure }) => failure ?? [])) {
    await store.journal.append("model-failed", { ...who, reason });
    log.warn({ ...who, reason }, "The model failed");
  }
  await store.journal.append("runner-tick", { ...summary, decisions, refusals, trajectoryHash });
  log.info({ ...summary, refusals: refusals.length }, "The runner took a turn");

  if (transcripts === undefined) return;
  // A transcript holds answers that are worth a reward, so it is its owner's alone.
  await mkdir(transcripts, { recursive: true, mode: 0o700 });
  const path = join(transcripts, `${block}-${trajectoryHash.slice(2, 18)}.json`);
  await writeFile(path, JSON.stringify(trajectory), { mode: 0o600 });
}
