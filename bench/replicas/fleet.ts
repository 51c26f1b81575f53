import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { FOGA } from "../command.ts";

export type Fleet = ReturnType<typeof launchFleet>;

/** Processes that serve one folder of cells. As under a service manager, one that ends is started again. */
export function launchFleet(folder: string, size: number, logPath: string) {
  const replicas: { child?: ChildProcess; url?: string }[] = Array.from({ length: size }, () => ({}));
  const watchedBy = new Map<string, number>();
  const takeovers = { watchers: [] as number[], jobs: [] as number[] };
  const crashes: string[] = [];
  let death: { at: number; orphans: Set<string> } | undefined;
  let isOver = false;

  function hear(index: number, line: string): void {
    appendFileSync(logPath, `${index} ${line}\n`);
    const { cell, msg } = line.startsWith('{"level"') && line.endsWith("}") ? JSON.parse(line) : { cell: "", msg: "" };
    const seconds = (Date.now() - (death?.at ?? 0)) / 1000;
    if (death && msg === "A job that nobody was running is taken up") takeovers.jobs.push(seconds);
    if (msg !== "This process has taken a post") return;
    watchedBy.set(cell, index);
    if (death?.orphans.delete(cell) && death.orphans.size === 0) takeovers.watchers.push(seconds);
  }

  const lives = replicas.map(async (replica, index) => {
    for (; !isOver; await sleep(100)) {
      const child = spawn(process.execPath, [FOGA, "node", "serve", "--cells", folder, "--listen", "0", "--json"]);
      replica.child = child;
      createInterface(child.stderr).on("line", (line) => hear(index, line));
      createInterface(child.stdout).once("line", (line) => {
        if (line.startsWith('{"url"')) replica.url = JSON.parse(line).url;
      });

      const [code, signal] = await once(child, "close");
      if (replica.url && signal !== "SIGKILL") crashes.push(`replica ${index} ended by itself, with ${code ?? signal}`);
      replica.url = undefined;
    }
  });

  function killAll(): void {
    for (const { child } of replicas) child?.kill("SIGKILL");
  }
  process.on("exit", killAll);

  return {
    crashes,
    /** Seconds from a kill until all the dead one's cells were watched again, and until each job was taken up. */
    takeovers,
    urls: () => replicas.flatMap(({ url }) => url ?? []),

    kill(index: number): void {
      const orphans = [...watchedBy].flatMap(([cell, watcher]) => (watcher === index ? cell : []));
      death = { at: Date.now(), orphans: new Set(orphans) };
      replicas[index]?.child?.kill("SIGKILL");
    },

    /** What is taken up from now on is not the last kill's doing. */
    stopTiming(): void {
      death = undefined;
    },

    async close(): Promise<void> {
      isOver = true;
      process.off("exit", killAll);
      killAll();
      await Promise.all(lives);
    },
  };
}
