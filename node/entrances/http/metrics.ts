import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Cell } from "../../cell.ts";

const SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 30, 60];

let ofProcess: Registry | undefined;

/** The process has one event loop and one heap, however many servers it starts. */
export function processMetrics(): Registry {
  if (ofProcess === undefined) {
    ofProcess = new Registry();
    collectDefaultMetrics({ register: ofProcess });
  }
  return ofProcess;
}

/** What an answered request is counted by. Each value comes from our own code, so there are few. */
type Answered = { route: string; status: number; gate?: string; seconds: number };

export type Metrics = ReturnType<typeof createMetrics>;

/** A scrape reads the store and memory, and asks the chain nothing. */
export function createMetrics({ chain, store }: Cell, isAlone: boolean) {
  const own = new Registry();
  const registers = [own];

  const requests = new Counter({
    name: "foga_http_requests_total",
    help: "Requests answered, with the gate of those that the catalog refused",
    labelNames: ["route", "status", "gate"],
    registers,
  });
  const durations = new Histogram({
    name: "foga_http_request_seconds",
    help: "Time to answer a request",
    labelNames: ["route"],
    buckets: SECONDS,
    registers,
  });

  function gauge(name: string, help: string, read: () => Promise<number>) {
    const metric: Gauge = new Gauge({ name, help, registers, collect: async () => metric.set(await read()) });
  }
  gauge("foga_chain_block", "The highest block seen", async () => Number(chain.pin.block));
  gauge("foga_open_jobs", "Jobs accepted and not finished", async () => (await store.jobs.open()).length);
  gauge("foga_decisions", "Decisions on record", store.decisions.count);

  const all = isAlone ? Registry.merge([own, processMetrics()]) : own;

  return {
    contentType: all.contentType,
    text: () => all.metrics(),

    count({ route, status, gate = "", seconds }: Answered) {
      requests.inc({ route, status, gate });
      durations.observe({ route }, seconds);
    },
  };
}
