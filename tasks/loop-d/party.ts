import { fork } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { FogaError } from "../../core/errors.ts";
import { modulePath } from "../../core/places.ts";

// The demander and the node are processes of their own. Each is asked one thing at a time, and ends with its parent.

type Methods = Record<string, (input: never) => Promise<unknown>>;
type Question = { method: string; input: never };
type Response = { output: unknown } | { failure: string };

/** Whatever may hold a key. A party is told its own key, and sees no other. */
const KEY_VARIABLE = /^FOGA_.*(KEY|MNEMONIC|PASSPHRASE|_PK)/i;

/** Starts `<name>-process`, with its output in `<name>.log`. */
export function startParty<Offered extends Methods>(name: "demander" | "node", dir: string) {
  const logPath = join(dir, `${name}.log`);
  const log = openSync(logPath, "a");
  const child = fork(modulePath(`tasks/loop-d/${name}-process`), {
    env: Object.fromEntries(Object.entries(process.env).filter(([variable]) => !KEY_VARIABLE.test(variable))),
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", log, log, "ipc"],
  });
  closeSync(log);

  const next = `${logPath} may say more.`;
  const ended = once(child, "exit");
  const gone = () => new FogaError(`The ${name} ended before its time.`, { next });

  return {
    async ask<Method extends keyof Offered>(method: Method, input: Parameters<Offered[Method]>[0]) {
      // If it cannot be sent, the process has ended, and that is what is told.
      child.send({ method, input }, () => {});
      const [response]: Response[] = await Promise.race([once(child, "message"), ended.then(() => [])]);
      if (response === undefined) throw gone();
      if ("failure" in response) throw new FogaError(`The ${name} failed: ${response.failure}`, { next });
      return response.output as Awaited<ReturnType<Offered[Method]>>;
    },

    assertRunning() {
      if (!child.killed && (child.exitCode ?? child.signalCode) !== null) throw gone();
    },

    /** Gives the signal that it died of. */
    async kill() {
      child.kill("SIGKILL");
      await ended;
      return child.signalCode;
    },
  };
}

/** The party's side. The channel closes however the parent ends, by SIGKILL too. */
export function answerParent(methods: Methods): void {
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ method, input }: Question) => {
    try {
      process.send?.({ output: await methods[method]?.(input) });
    } catch (error) {
      if (!(error instanceof FogaError)) throw error;
      process.send?.({ failure: [error.message, error.next].join(" ").trim() });
    }
  });
}
