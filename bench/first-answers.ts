import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export type Place = { cwd: string; env: Record<string, string> };

/** A Node process, and the lines that it prints. */
export function startProcess(args: string[], { cwd, env }: Place) {
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, ...env } });
  const closed = once(child, "close");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let complaints = "";
  child.stderr.on("data", (text) => {
    complaints += text;
  });

  return {
    say: (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`),
    async line(): Promise<string> {
      const { value, done } = await lines.next();
      if (done) throw new Error(`${args.join(" ")} ended without an answer.\n${complaints}`);
      return value;
    },
    async stop() {
      child.kill();
      await closed;
    },
  };
}

type Started = ReturnType<typeof startProcess>;

/** The seconds from a process's start until `ask` has its answer. */
export async function timeAnswer(args: string[], place: Place, ask: (started: Started) => Promise<void>) {
  const start = performance.now();
  const started = startProcess(args, place);
  try {
    await ask(started);
    return (performance.now() - start) / 1000;
  } finally {
    await started.stop();
  }
}

export async function overStdio({ say, line }: Started): Promise<void> {
  const clientInfo = { name: "bench", version: "0" };
  async function ask(id: number, method: string, params: object) {
    say({ id, method, params });
    let reply = JSON.parse(await line());
    while (reply.id !== id) reply = JSON.parse(await line());
    if (reply.error || reply.result.isError) throw new Error(`${method} was refused: ${JSON.stringify(reply)}`);
  }

  await ask(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  say({ method: "notifications/initialized" });
  await ask(2, "tools/list", {});
  await ask(3, "tools/call", { name: "cell_status", arguments: {} });
}

export async function overHttp({ line }: Started): Promise<void> {
  const response = await fetch(`${JSON.parse(await line()).url}/api/world_describe`);
  const text = await response.text();
  if (!response.ok) throw new Error(`The read was refused: ${text}`);
}
