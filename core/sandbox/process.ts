import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";

export type ProcessLimits = {
  timeoutMs: number;
  /** For each of the two streams. Of more, the beginning and the end are kept. */
  maxOutputBytes: number;
  signal?: AbortSignal;
};

export type ProcessResult = {
  ending: "exited" | "timedOut" | "cancelled";
  /** Null when it was ended from outside. */
  exitCode: number | null;
  stdout: Buffer;
  stderr: Buffer;
  /** Whether the middle of a stream was left out. */
  isTruncated: boolean;
  durationMs: number;
};

/** Runs a shell line in a process group of its own, which is killed whole when its time is up. */
export async function runBounded(
  line: string,
  {
    env,
    input,
    timeoutMs,
    maxOutputBytes,
    signal,
  }: ProcessLimits & { env: NodeJS.ProcessEnv; input?: string | Uint8Array },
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

  try {
    await once(child, "close");
  } finally {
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
