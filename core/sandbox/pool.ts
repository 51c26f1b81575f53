import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { modulePath } from "../places.ts";
import { takingTurns } from "../turns.ts";
import type { FromWorker, ToWorker } from "./worker.ts";

type Ask = (message: ToWorker) => Promise<FromWorker>;
type Deadline = { timeoutMs: number; late(): Error };

/** The sandbox's threads. Idle ones are kept for the next run, but do not keep the process alive. */
export function createPool(maxWorkers = Math.max(4, availableParallelism())) {
  const idle = new Set<Worker>();
  const inTurn = takingTurns(maxWorkers);

  function spawn(): Worker {
    const worker = new Worker(modulePath("core/sandbox/worker"), {
      env: {},
      // The parent's flags could bring in its module hooks, which are slow to start. Stripping types draws a warning.
      execArgv: ["--disable-warning=ExperimentalWarning"],
      // A small heap is collected often, so spent engines do not pile up.
      resourceLimits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 512 },
    });
    worker.on("error", () => idle.delete(worker)).unref();
    return worker;
  }

  async function lend<T>({ timeoutMs, late }: Deadline, use: (ask: Ask, ended: AbortSignal) => Promise<T>) {
    const [worker = spawn()] = idle;
    idle.delete(worker);
    const ended = new AbortController();
    const timeout = Promise.withResolvers<never>();
    const timer = setTimeout(() => timeout.reject(late()), timeoutMs);

    // A worker is kept if it is at rest and not worn, however the work ends.
    let reusable = true;
    async function ask(message: ToWorker): Promise<FromWorker> {
      ended.signal.throwIfAborted();
      reusable = false;
      worker.postMessage(message);
      const [step] = (await once(worker, "message").catch(asStep)) as [FromWorker];
      reusable = !step.isWorn;
      return step;
    }

    try {
      return await Promise.race([use(ask, ended.signal), timeout.promise]);
    } finally {
      clearTimeout(timer);
      ended.abort();
      if (reusable) idle.add(worker);
      else await worker.terminate();
    }
  }

  return {
    /** Gives `use` a worker to itself once one is free. Its time starts then. */
    lend: <T>(deadline: Deadline, use: (ask: Ask, ended: AbortSignal) => Promise<T>) =>
      inTurn(() => lend(deadline, use)),

    warm() {
      if (idle.size === 0) idle.add(spawn());
    },
  };
}

/** The thread's own heap has a limit too. */
function asStep(error: NodeJS.ErrnoException): [FromWorker] {
  if (error.code === "ERR_WORKER_OUT_OF_MEMORY") return [{ kind: "memory", text: "it is too large", isWorn: true }];
  throw error;
}
