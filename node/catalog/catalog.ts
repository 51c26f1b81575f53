import { z } from "zod";
import type { Json } from "../../core/formats/json.ts";
import type { Caller } from "../caller.ts";
import { type Capability, type Context, type Mode, modesOf, type Write } from "../capability.ts";
import type { Cell, Role } from "../cell.ts";
import type { Feature } from "../feature.ts";
import { describeIssues } from "../fields.ts";
import { type GateReport, Refusal } from "../gate.ts";
import { type GroupName, whyClosed } from "../groups.ts";
import type { Answer } from "./answer.ts";
import { type Attempt, type Proposer, recordDecision } from "./decisions.ts";
import { createJobRunner } from "./jobs.ts";
import { denial, type Offer, offersAmong } from "./permission.ts";
import { refusedFor } from "./refusals.ts";
import { attemptWrite } from "./write.ts";

export type InvokeOptions = {
  /** `act` unless given. A read has no mode. */
  mode?: Mode;
  /** How long to wait for an act before answering `pending`. Without it, as long as the sender tries. */
  patienceMs?: number;
  /** Goes on the decision's record. No gate sees it. */
  model?: Proposer;
};

export type { Offer };

/** All that a cell can do. Every entrance, watcher and model comes through `invoke`, and nothing else authorizes. */
export interface Catalog {
  readonly cell: Cell;
  readonly features: readonly Feature[];
  find(name: string): Capability | undefined;
  /** What this caller may use, or might if those groups were the open ones. */
  offersFor(caller: Caller, open?: readonly GroupName[]): Offer[];
  invoke(name: string, input: unknown, caller: Caller, options?: InvokeOptions): Promise<Answer>;
  /** Takes up the jobs that a crash or an outage left unfinished, if it has their key or they are signed. */
  resume(): Promise<void>;
  /** Resolves when no job is running here. */
  idle(): Promise<void>;
}

export function createCatalog(cell: Cell, features: readonly Feature[]): Catalog {
  const capabilities = new Map(
    features.flatMap((feature) => feature.capabilities ?? []).map((each) => [each.name, each]),
  );
  const path = { gates: features.flatMap((feature) => feature.gates ?? []), jobs: createJobRunner() };

  const hasKey = (role: Role) => cell.keys[role] !== undefined;

  async function isSigned(jobId: string): Promise<boolean> {
    const operations = await cell.store.operations.ofJob(jobId);
    return operations.length > 0 && operations.every(({ status }) => status !== "prepared");
  }

  function accept(capability: Capability, given: unknown, caller: Caller, mode: Mode) {
    const denied = denial(capability, caller, mode, hasKey) ?? whyClosed(capability, cell.config.groups);
    if (denied !== undefined) throw new Refusal("permission", denied);
    if (capability.action !== "read" && !modesOf(capability).includes(mode)) {
      throw new Refusal("input", `${capability.name} has no ${mode} mode.`);
    }

    const { data, error } = capability.input.safeParse(given ?? {});
    if (error) throw new Refusal("input", describeIssues(error));
    return data;
  }

  async function write(capability: Write, given: unknown, context: Context, options: InvokeOptions): Promise<Answer> {
    const { caller } = context;
    const attempt: Attempt = { caller, capability: capability.name, mode: options.mode ?? "act", model: options.model };
    const reports: GateReport[] = [];
    try {
      const input = accept(capability, given, caller, attempt.mode);
      await cell.chain.pin.poll();
      return await attemptWrite(path, { capability, input, context, attempt, reports, patienceMs: options.patienceMs });
    } catch (error) {
      const refused = refusedFor(error, context);
      const { gate, reason, passing } = refused;
      const decisionId = await recordDecision(cell.store, attempt, { verdict: "refused", gate, reason, passing });
      return { ...refused, decisionId, jobId: attempt.jobId, gates: [...reports, { gate, ok: false, reason }] };
    }
  }

  const catalog: Catalog = {
    cell,
    features,
    find: (name) => capabilities.get(name),
    idle: path.jobs.idle,
    offersFor: (caller, open = cell.config.groups) => offersAmong([...capabilities.values()], open, caller, hasKey),

    async invoke(name, given, caller, options = {}) {
      const context = { cell, caller, catalog };
      const capability = capabilities.get(name);
      if (capability === undefined) return { ok: false, gate: "permission", reason: "There is no such capability." };
      if (capability.action !== "read") return write(capability, given, context, options);

      try {
        const output = await capability.read(accept(capability, given, caller, "act"), context);
        return { ok: true, output: z.encode(capability.output, output) as Json };
      } catch (error) {
        return refusedFor(error, context);
      }
    },

    async resume() {
      for (const job of await cell.store.jobs.open()) {
        const capability = capabilities.get(job.kind);
        if (capability === undefined || capability.action === "read") continue;
        if (path.jobs.isRunning(job.id) || !(hasKey(capability.signer) || (await isSigned(job.id)))) continue;

        const caller: Caller = { id: job.caller, entrance: "watcher", level: "act", visibility: "caller" };
        path.jobs.run(capability, job, { cell, caller, catalog }).catch((error: Error) => {
          cell.log.warn({ job: job.id, reason: error.message }, "A job is still unfinished");
        });
      }
    },
  };
  return catalog;
}
