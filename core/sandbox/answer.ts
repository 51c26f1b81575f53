import { jcs } from "../formats/json.ts";
import { quote } from "../formats/quote.ts";
import { type SkillAnswer, SkillError, TIMEOUT_MS } from "./executor.ts";
import { inMiB, RUN_LIMITS } from "./limits.ts";

export const pastLimit = (name: string, limit: string) =>
  new SkillError("limit", `The skill ${quote(name)} was stopped at its limit of ${limit}.`);

export const outOfTime = (name: string, timeoutMs: number) =>
  new SkillError("limit", `The skill ${quote(name)} was stopped after ${timeoutMs / 1000} s.`);

/** For work outside the sandbox, which must end when its signal does. */
export async function withinTime<T>(
  { name, timeoutMs = TIMEOUT_MS.local }: { name: string; timeoutMs?: number },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const signal = AbortSignal.timeout(timeoutMs);
  return work(signal).catch((error) => Promise.reject(signal.aborted ? outOfTime(name, timeoutMs) : error));
}

/** A skill's answer from the JSON that it gave, however it was run. */
export function answerOf(name: string, json: string): SkillAnswer {
  if (Buffer.byteLength(json) > RUN_LIMITS.answerBytes) {
    throw pastLimit(name, `${inMiB(RUN_LIMITS.answerBytes)} for an answer`);
  }
  try {
    const report = JSON.parse(json);
    return { answer: jcs(report), report };
  } catch (cause) {
    throw new SkillError("failed", `The skill ${quote(name)} gave an answer that has no canonical JSON form.`, {
      cause,
    });
  }
}
