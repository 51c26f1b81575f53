import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../../node/capability.ts";
import type { Terminal } from "../terminal.ts";
import type { Records } from "./evidence.ts";
import type { Options } from "./options.ts";
import { readRecords } from "./records.ts";

const POLL_MS = 100;
const PROGRESS_MS = 15_000;

type Watch = { terminal: Terminal; context: Context; proposer: string; assertRunning(): Promise<void> };

/** Gives the function that waits for the proposer. `awaited` names what the records still lack. */
export function phasesOf({ terminal, context, proposer, assertRunning }: Watch, { idleSeconds, waitSeconds }: Options) {
  return async function until(awaited: (records: Records) => string[]): Promise<Records> {
    const began = Date.now();
    let [changedAt, toldAt, seen] = [began, began, 0];

    for (; ; await sleep(POLL_MS)) {
      await assertRunning();
      const records = await readRecords(context);
      const lacking = awaited(records).join(", ");
      if (lacking === "") return records;

      const now = Date.now();
      const proposed = records.decisions.filter(({ caller }) => caller === proposer).length;
      if (proposed !== seen) [changedAt, seen] = [now, proposed];

      // An outside agent takes a while to be set up, so idle time counts from its first act.
      const isIdle = (seen > 0 || proposer === "runner") && now - changedAt >= idleSeconds * 1000;
      if (isIdle || now - began >= waitSeconds * 1000) {
        const why = isIdle ? `Nothing was proposed for ${idleSeconds} s` : `${waitSeconds} s have passed`;
        terminal.line([`${why}, so the run goes on without ${lacking}.`, "yellow"]);
        return records;
      }
      if (now - toldAt >= PROGRESS_MS) {
        terminal.line(`Waiting for ${lacking}: ${Math.round((now - began) / 1000)} s, ${seen} decisions so far...`);
        toldAt = now;
      }
    }
  };
}
