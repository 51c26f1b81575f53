import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchDir } from "../support/files.ts";
import { FOGA } from "../support/program.ts";

/** `foga code` in a repository, with a home and a cache of its own and a scripted model's address. */
export function codeIn(cwd, server, cache = scratchDir()) {
  const { PATH, NODE_COMPILE_CACHE } = process.env;
  const env = {
    PATH,
    NODE_COMPILE_CACHE,
    TMPDIR: cache,
    FOGA_HOME: scratchDir(),
    FOGA_CACHE_DIR: cache,
    ...server.env,
  };
  function start(...args) {
    const child = spawn(process.execPath, args, { cwd, env });
    const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]).then(
      ([[code, signal], stdout, stderr]) => ({ code, signal, stdout, stderr }),
    );
    return { child, ended };
  }
  const code = (...args) => start(FOGA, "code", ...args);
  return {
    cache,
    start,
    code,
    async json(...args) {
      const { stdout, ...rest } = await code(...args, "--json").ended;
      return { ...rest, ...JSON.parse(stdout || "{}") };
    },
  };
}

/** Waits until `find` names a file that exists, as long as the child lives. */
export async function untilExists(child, find) {
  while (child.exitCode === null && !existsSync(find() ?? "")) await sleep(50);
}
