import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

export type ProcessLimits = {
  timeoutMs: number;
  /** For each of the two streams. Of more, the beginning and the end are kept. */
  maxOutputBytes: number;
  signal?: AbortSignal;
};

export type ProcessResult = {
  /** `overdrawn`: it took more memory or disk than it may. */
  ending: "exited" | "timedOut" | "overdrawn" | "cancelled";
  /** Null when it was ended from outside. */
  exitCode: number | null;
  stdout: Buffer;
  stderr: Buffer;
  /** Whether the middle of a stream was left out. */
  isTruncated: boolean;
  durationMs: number;
};

type Run = ProcessLimits & {
  env: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  isOverdrawn?(pid: number): Promise<boolean>;
};

const METER_EVERY_MS = 250;

/** Runs a shell line in a process group of its own, which is killed whole at any of its limits. */
export async function runBounded(
  line: string,
  { env, input, timeoutMs, maxOutputBytes, signal, isOverdrawn }: Run,
): Promise<ProcessResult> {
  const startedAt = performance.now();
  const child = spawn("/bin/sh", ["-c", line], { cwd: "/", env, detached: true });
  const [stdout, stderr] = [keepEnds(child.stdout, maxOutputBytes), keepEnds(child.stderr, maxOutputBytes)];
  // A command is free to leave its input unread.
  child.stdin.on("error", () => {}).end(input);

  let ending: ProcessResult["ending"] = "exited";
  const endAs = (why: typeof ending) => () => {
    ending = why;
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It ended by itself in the meantime.
    }
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const timer = setTimeout(endAs("timedOut"), timeoutMs);
  const cancel = endAs("cancelled");
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();

  let isRunning = true;
  async function meter(): Promise<void> {
    while (isOverdrawn && child.pid && (await sleep(METER_EVERY_MS, true, { ref: false })) && isRunning) {
      // One that cannot be measured, as when it has removed its own folder, is not left to run unwatched.
      if ((await isOverdrawn(child.pid).catch(() => true)) && isRunning) return endAs("overdrawn")();
    }
  }
  void meter();

  try {
    await once(child, "close");
  } finally {
    isRunning = false;
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
  return {
    ending,
    exitCode: ending === "exited" ? child.exitCode : null,
    stdout: stdout.kept(),
    stderr: stderr.kept(),
    isTruncated: stdout.isTruncated() || stderr.isTruncated(),
    durationMs: Math.round(performance.now() - startedAt),
  };
}

/** A log says what was begun at its top and what went wrong at its bottom. */
function keepEnds(stream: Readable, maxBytes: number) {
  const half = Math.ceil(maxBytes / 2);
  let chunks: Buffer[] = [];
  let held = 0;
  let seen = 0;

  function kept(): Buffer {
    const all = Buffer.concat(chunks);
    if (all.length <= maxBytes) return all;
    return Buffer.concat([all.subarray(0, half), all.subarray(all.length - (maxBytes - half))]);
  }

  stream.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    seen += chunk.length;
    held += chunk.length;
    if (held > 2 * maxBytes) [chunks, held] = [[kept()], maxBytes];
  });
  return { kept, isTruncated: () => seen > maxBytes };
}
