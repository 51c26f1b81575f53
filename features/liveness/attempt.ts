import { isOpen } from "../../core/store/jobs.ts";
import type { CellStore } from "../../core/store/store.ts";

/** The job id for work that must get done: that of the attempt under way, or a new one. No ended job stands in its way. */
export async function attemptAt({ jobs }: CellStore, capability: string, occasion: string): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    const id = `${capability}:${occasion}:${attempt}`;
    const job = await jobs.find(id);
    if (job === undefined || (isOpen(job) && job.kind === capability)) return id;
  }
}
