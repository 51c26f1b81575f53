import { setTimeout as sleep } from "node:timers/promises";

/** Waits until a condition holds. */
export async function until(condition) {
  while (!(await condition())) await sleep(2);
}
