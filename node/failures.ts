import { FogaError } from "../core/errors.ts";
import { StoreUnavailable } from "../core/store/engine.ts";

/** A failure as fields of a log line. One that is not ours is a bug, so it comes with its stack. */
export function describeFailure(error: unknown): { reason: string; next?: string; stack?: string } {
  if (error instanceof FogaError || error instanceof StoreUnavailable)
    return { reason: error.message, next: error.next };
  return { reason: String(error), stack: error instanceof Error ? error.stack : undefined };
}

/** A wait that doubles with each failure in a row, up to a limit. */
export const backoffMs = (usualMs: number, failures: number, mostMs: number) =>
  Math.max(usualMs, Math.min(usualMs * 2 ** failures, mostMs));
