import type { Address } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { throughAccount } from "../../core/cell/batch.ts";
import { bareActor, type Signer } from "../../core/chain/actor.ts";
import type { Call } from "../../core/chain/call.ts";
import { isFault } from "../../core/chain/endpoints.ts";
import { Revert } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import type { Stage } from "../../core/flows/flow.ts";
import { gasLimitOf } from "../../core/sender/dispatch.ts";
import type { Storable } from "../../core/store/encoding.ts";
import type { Job } from "../../core/store/jobs.ts";
import type { Acting, Write } from "../capability.ts";
import type { Cell } from "../cell.ts";
import { strayCall } from "../governance/lease-gate.ts";
import { catastropheIn } from "../governance/scan.ts";
import type { Built, BuiltCall } from "./answer.ts";

/** A plan's first stage, with the chain's word on it: the gas limit that it needs, or why it cannot go. */
export type Rehearsal = { acting: Acting; stage?: Stage; gas?: bigint; failure?: FogaError };

/** Tries the first stage from the capability's real signer or, with `as`, from a stranger's account. */
export async function rehearse(cell: Cell, capability: Write, terms: Storable, as?: Address): Promise<Rehearsal> {
  const from = as ?? cell.config.identity[capability.signer];
  let gas: bigint | undefined;
  const signer: Signer = {
    address: from,
    send: () => Promise.reject(new Error("A rehearsal sends nothing.")),
    async simulate(call) {
      gas = await gasLimitOf(cell.chain, from, call);
    },
  };
  const key = bareActor(signer);
  const acting = { cell, key, by: as ? key : cellActor(signer, cell.address) };

  const first = capability.flow?.(terms, acting).next();
  if (first?.done !== false) return { acting };

  const stage = first.value;
  try {
    await stage.by.simulate(stage.calls);
    return { acting, stage, gas };
  } catch (error) {
    if (error instanceof Revert) return { acting, stage, failure: as ? error : explained(error, from) };
    if (!isFault(error, "unfunded")) throw error;
    return { acting, stage, failure: new FogaError(`${from} cannot pay for this (${error.fault.wording}).`) };
  }
}

/** A node that outlives a rotation learns of it here. */
function explained(revert: Revert, from: Address): FogaError {
  const { error, depth } = revert.reason;
  if (error !== "NotOperatorOrOwner" || depth > 0) return revert;
  return new FogaError(`${from} is no longer the cell's operator. Restart the node with the new key.`);
}

/** Actors whose writes go on record as this job's. `firstGas`, from a rehearsal just made, saves a second estimate. */
export function performing(cell: Cell, { signer: role, name }: Write, job: Job, firstGas?: bigint): Acting {
  const account = cell.keys[role] ?? { address: cell.config.identity[role] };
  const sending = cell.sender.signer(account, { job: job.id, capability: name, caller: job.caller });
  let sent = 0;
  const signer: Signer = {
    ...sending,
    async send(keys, call) {
      const [key = ""] = keys;
      // The gates saw only the first stage, since the others are built from its receipt.
      const objection = catastropheIn([call], role, cell) ?? (job.lease && strayCall(job.lease, [call], cell));
      if (objection) throw new FogaError(`${key} was not sent. ${objection}`);
      if (job.isRestored && !(await cell.store.operations.begun(key))) {
        throw new FogaError(
          `${key} is not sent, since it may have been already, after the backup that the store is from.`,
        );
      }
      return sending.send(keys, sent++ === 0 && firstGas ? { ...call, gas: firstGas } : call);
    },
  };
  return { cell, key: bareActor(signer), by: cellActor(signer, cell.address) };
}

/** A stage as calls for someone else to sign. A call that needs an id which does not exist yet is only named. */
export function build({ stage, acting: { cell, key } }: Rehearsal): Omit<Built, "decisionId"> {
  if (stage === undefined) return { ok: true, as: key.address, calls: [], later: [] };

  const { by, calls, later = [] } = stage;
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
