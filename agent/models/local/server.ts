import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { FogaError } from "../../../core/errors.ts";

export type ServerSettings = { program: string; weights: string; contextSize: number };

const START_MS = 600_000;
const POLL_MS = 50;
const KEPT_LOG_LENGTH = 8192;

/**
 * The server takes the shell's place, beside a watcher that waits for the end of our pipe and then kills their process
 * group. The system closes that pipe however we end, so not even SIGKILL leaves a server behind.
 */
const TETHER = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

/** Runs llama.cpp's server on a loopback port, for this process alone, and resolves once it has loaded its weights. */
export async function startServer({ program, weights, contextSize }: ServerSettings) {
  const apiKey = randomBytes(24).toString("hex");
  const flags = [
    ...["--model", weights, "--ctx-size", String(contextSize), "--parallel", "1", "--jinja"],
    ...["--host", "127.0.0.1", "--port", "0", "--offline", "--no-webui", "--no-slots"],
  ];
  // No LLAMA_ARG_ variable is inherited, since each would change what was qualified. The key stays out of `ps`.
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, LLAMA_API_KEY: apiKey };
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", program, ...flags], { cwd: "/", env, detached: true });
  let hasEnded = false;
  const ended = once(child, "close").finally(() => (hasEnded = true));

  let log = "";
  let origin: string | undefined;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      log += text;
      // It picks its own port, so no other program can take that first and be sent our prompts.
      origin ??= /listening on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(log)?.[1];
      log = log.slice(-KEPT_LOG_LENGTH);
    });
  }

  async function close(): Promise<void> {
    child.stdin.destroy();
    await ended;
  }

  const deadline = AbortSignal.timeout(START_MS);
  while (!hasEnded && !deadline.aborted) {
    if (origin && (await isHealthy(origin, deadline))) return { baseUrl: `${origin}/v1`, apiKey, close };
    await sleep(POLL_MS);
  }
  const why = hasEnded ? `ended (${child.exitCode ?? child.signalCode})` : `was not ready in ${START_MS / 1000} s`;
  await close();
  throw new FogaError(`The model's server ${why}. Its last words: ${log.trim().split("\n").slice(-4).join(" | ")}`, {
    next: "See that the server is built for this machine, and that the weights fit in its memory.",
  });
}

/** It answers 503 while it loads. */
async function isHealthy(origin: string, signal: AbortSignal): Promise<boolean> {
  const response = await fetch(`${origin}/health`, { signal }).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok ?? false;
}
