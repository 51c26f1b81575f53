import type { Address } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { throughAccount } from "../../core/cell/batch.ts";
import { bareActor, type Signer } from "../../core/chain/actor.ts";
import type { Call } from "../../core/chain/call.ts";
import { FogaError } from "../../core/errors.ts";
import type { Stage } from "../../core/flows/flow.ts";
import type { Job } from "../../core/store/jobs.ts";
import type { Acting, Write } from "../capability.ts";
import type { Cell } from "../cell.ts";
import type { Built, BuiltCall } from "./answer.ts";

/** Actors that can only simulate: the capability's real signer or, with `as`, a stranger's account. */
export function rehearsing(cell: Cell, { signer: role }: Write, as?: Address): Acting {
  const from = as ?? cell.config.identity[role];
  const signer: Signer = {
    address: from,
    send: () => Promise.reject(new Error("A rehearsal sends nothing.")),
    simulate: async (call) => void (await cell.chain.reader.call({ ...call, from })),
  };
  const key = bareActor(signer);
  return { cell, key, by: as ? key : cellActor(signer, cell.address) };
}

/** Actors whose writes go on record as this job's. */
export function performing(cell: Cell, { signer: role, name }: Write, job: Job): Acting {
  const account = cell.keys[role];
  if (account === undefined) throw new Error(`This process has no ${role} key, so it should not have begun ${job.id}.`);

  const signer = cell.sender.signer(account, { job: job.id, capability: name, caller: job.caller });
  return { cell, key: bareActor(signer), by: cellActor(signer, cell.address) };
}

/** A stage as calls for someone else to sign. A call that needs an id which does not exist yet is only named. */
export function build({ by, calls, later = [] }: Stage, { cell, key }: Acting): Omit<Built, "decisionId"> {
  if (by.address === cell.address) {
    const batch = builtCall(Object.keys(calls).join("+"), throughAccount(cell.address, calls));
    return { ok: true, as: key.address, calls: [batch], later: [...later] };
  }

  const entries = Object.entries(calls);
  const firstLinked = entries.findIndex(([, { links }]) => links.length > 0);
  const linked = firstLinked < 0 ? [] : entries.splice(firstLinked);
  return {
    ok: true,
    as: by.address,
    calls: entries.map(([label, call]) => builtCall(label, call)),
    later: [...linked.map(([label]) => label), ...later],
  };
}

function builtCall(label: string, { to, value, data }: Call): BuiltCall {
  if (to === undefined) throw new FogaError(`${label} deploys a contract, which cannot be built for another signer.`);
  return { to, value: String(value), data, label };
}
