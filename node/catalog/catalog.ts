import { z } from "zod";
import type { Json } from "../../core/formats/json.ts";
import type { Job } from "../../core/store/jobs.ts";
import type { Caller } from "../caller.ts";
import type { Capability } from "../capability.ts";
import type { Cell, Role } from "../cell.ts";
import type { Feature } from "../feature.ts";
import { type Proposal, Refusal } from "../gate.ts";
import type { Hold } from "../governance/holds.ts";
import type { GroupName } from "../groups.ts";
import type { Answer } from "./answer.ts";
import { createDesk } from "./desk.ts";
import { type Examined, examine } from "./gate-path.ts";
import { createJobRunner } from "./jobs.ts";
import { type Offer, offersAmong, permittedInput } from "./permission.ts";
import { refusedFor } from "./refusals.ts";
import { answerWrite, type WriteOptions } from "./write.ts";

/** Gives a job to whichever replica gets to it first. */
export type HandOut = (job: Job) => Promise<void>;

/** All that a cell can do. Every entrance, watcher and model comes through `invoke`, and nothing else authorizes. */
export interface Catalog {
  readonly cell: Cell;
  readonly features: readonly Feature[];
  readonly names: readonly string[];
  find(name: string): Capability | undefined;
  /** What this caller may use, or might if those groups were the open ones. */
  offersFor(caller: Caller, open?: readonly GroupName[]): Offer[];
  invoke(name: string, input: unknown, caller: Caller, options?: Omit<WriteOptions, "releasing">): Promise<Answer>;
  /** Asks the gates about one step of a plan, as if the earlier ones were done. It throws a refusal, and records nothing. */
  assess(name: string, input: unknown, caller: Caller, earlier: readonly Proposal[]): Promise<Examined>;
  /** Sends an approved hold through the gates again, if this process has the key for it. */
  release(hold: Hold, patienceMs?: number): Promise<Answer | undefined>;
  /** Begins an open job that nobody is running, if this process has its key or it is signed. */
  takeUp(job: Job): Promise<void>;
  /** Takes up approved holds, and the jobs that a crash or an outage left. With `handOut` those jobs go there instead. */
  resume(handOut?: HandOut): Promise<void>;
  /** Resolves when no job is running here. */
  idle(): Promise<void>;
}

export function createCatalog(cell: Cell, features: readonly Feature[]): Catalog {
  const capabilities = new Map(
    features.flatMap((feature) => feature.capabilities ?? []).map((each) => [each.name, each]),
  );
  const desk = createDesk(cell, (hold, patienceMs) =>
    invoke(hold.capability, hold.input, hold.caller, {
      model: hold.model,
      releasing: hold,
      jobId: hold.jobId,
      patienceMs,
    }),
  );
  const gates = features.flatMap((feature) => feature.gates ?? []);
  const path = { gates, jobs: createJobRunner(), announce: desk.announce };

  const hasKey = (role: Role) => cell.keys[role] !== undefined;

  function canPerform(name: string): boolean {
    const capability = capabilities.get(name);
    if (capability === undefined || capability.action === "read") return false;
    return capability.isGovernance ?? hasKey(capability.signer);
  }

  async function isSigned(jobId: string): Promise<boolean> {
    const operations = await cell.store.operations.ofJob(jobId);
    return operations.length > 0 && operations.every(({ status }) => status !== "prepared");
  }

  async function invoke(name: string, given: unknown, caller: Caller, options: WriteOptions = {}): Promise<Answer> {
    const context = { cell, caller, catalog };
    const capability = capabilities.get(name);
    if (capability === undefined) return { ok: false, gate: "permission", reason: "There is no such capability." };

    try {
      // A write records its own refusals, but the store can go away while it does.
      if (capability.action !== "read") return await answerWrite(path, capability, given, context, options);

      const output = await capability.read(permittedInput(capability, given, context, "act"), context);
      return { ok: true, output: z.encode(capability.output, output) as Json };
    } catch (error) {
      return refusedFor(error, context);
    }
  }

  async function takeUp(job: Job, handOut?: HandOut): Promise<void> {
    const capability = capabilities.get(job.kind);
    if (capability === undefined || capability.action === "read") return;
    if (!(canPerform(job.kind) || (await isSigned(job.id)))) return;
    if (handOut) return (await path.jobs.isVacant(cell.store, job)) ? handOut(job) : undefined;

    const caller: Caller = { id: job.caller, entrance: "watcher", level: "act", visibility: "caller" };
    const taken = await path.jobs.takeUp(capability, job, { cell, caller, catalog });
    if (taken) cell.log.info({ job: job.id }, "A job that nobody was running is taken up");
    taken?.run.catch((error: Error) => {
      cell.log.warn({ job: job.id, reason: error.message }, "A job is still unfinished");
    });
  }

  const catalog: Catalog = {
    takeUp,
    cell,
    features,
    invoke,
    names: [...capabilities.keys()],
    find: (name) => capabilities.get(name),
    offersFor: (caller, open = cell.config.groups) => offersAmong([...capabilities.values()], open, caller, hasKey),
    release: async (hold, patienceMs) => (canPerform(hold.capability) ? desk.release(hold, patienceMs) : undefined),
    idle: () => desk.idle().then(path.jobs.idle),

    async assess(name, given, caller, earlier) {
      const capability = capabilities.get(name);
      if (capability?.action !== "act") throw new Refusal("input", "It is none of the operator's acts.");

      const context = { cell, caller, catalog };
      const input = permittedInput(capability, given, context, "simulate");
      return examine(gates, { capability, input, context, mode: "simulate", earlier, reports: [] });
    },

    async resume(handOut) {
      await desk.resume((hold) => canPerform(hold.capability));
      for (const job of await cell.store.jobs.open()) await takeUp(job, handOut);
    },
  };
  return catalog;
}
