import { z } from "zod";
import { inEther, max, sum } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { releaseCall } from "../../core/flows/service-call.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { wei } from "../../node/fields.ts";
import { forNow, Refusal } from "../../node/gate.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { callId, callsOf, heldUntil, type IndexedCall, requireCall } from "./calls.ts";
import { findOrder, type Order, saveOrder } from "./orders.ts";
import { collect } from "./provider.ts";

// An open call never lapses, its provider can charge any balance that the client has, and the account's caps do not
// reach into the escrow. So the cell keeps nothing there but the prices of the calls that it is waiting for.

/** The seconds for which a client waits to be served. */
export const PATIENCE = 3600n;

export const isWanted = (call: IndexedCall, order: Order | undefined, now: bigint) =>
  call.state === "Open" && now <= (order?.wantedUntil ?? call.createdAt + PATIENCE);

/** The open calls for which the cell keeps money in the escrow. */
export async function wantedCalls(cell: Cell, now: bigint): Promise<IndexedCall[]> {
  const wanted = [];
  for (const call of await callsOf(cell, "client", "Open")) {
    if (isWanted(call, await findOrder(cell, call), now)) wanted.push(call);
  }
  return wanted;
}

/** The cell's balance in the escrow, and how much of it the calls that it wants may take, `apart` aside. */
export async function balanceOf(cell: Cell, apart?: bigint) {
  const { number, timestamp } = await cell.follower.current();
  const wanted = (await wantedCalls(cell, timestamp)).filter(({ callId }) => callId !== apart);
  const balance = await cell.world.disputes.escrow.at(number).read("balanceOf", [cell.address]);
  return { balance, reserved: sum(wanted.map(({ price }) => price)) };
}

async function requireUncharged(cell: Cell, id: bigint) {
  const found = await requireCall(cell, id, "client");
  if (found.call.state === "Open") return found;
  throw new FogaError(`Call ${id} has been charged already.`, { next: "service_result gives its answer." });
}

export const serviceDeposit = write({
  name: "service_deposit",
  title: "Fund an open call again",
  description:
    "Puts what the escrow lacks of an open call's price back, and waits another hour for it. service_call brings its " +
    "own deposit, so use this only for a call that was given up, or whose deposit another provider took.",
  ercs: [8471],
  visibility: "operator",
  input: z.strictObject({ callId }),
  output: z.object({ deposited: wei, ...sent }),
  jobIdOf: recurring("service_deposit"),

  async plan({ callId: id }, { cell }) {
    const { call, now } = await requireUncharged(cell, id);
    const { balance, reserved } = await balanceOf(cell, id);
    const deposited = call.price - max(0n, balance - reserved);
    if (deposited <= 0n) throw new FogaError(`The escrow holds the price of call ${id} already.`);
    return { terms: { call, deposited, wantedUntil: now + PATIENCE }, effects: { value: deposited } };
  },

  *flow({ deposited: value }, { by, cell }): Flow<void> {
    yield { by, calls: { deposit: cell.world.disputes.escrow.call("deposit", [], { value }) } };
  },

  async conclude({ call, deposited, wantedUntil }, done) {
    await saveOrder(done.cell, call, { wantedUntil, refusal: undefined });
    return { deposited, ...sentBy(done) };
  },

  preview: ({ deposited }, { jobId }) => ({ deposited, ...unsent(jobId) }),
});

export const serviceWithdraw = write({
  name: "service_withdraw",
  title: "Take the cell's money out of the escrow",
  description:
    "Moves released pay, refunds and the deposits of calls that were not served into the cell's account. It leaves " +
    "the price of each call that the cell still waits for. A running node does this by itself.",
  ercs: [8471],
  visibility: "operator",
  isWayOut: true,
  input: z.strictObject({ giveUp: callId.optional().describe("An open call of the cell's to wait for no longer") }),
  output: z.object({ withdrawn: wei, ...sent }),
  jobIdOf: recurring("service_withdraw"),

  async plan({ giveUp }, { cell }) {
    const given = giveUp === undefined ? undefined : (await requireUncharged(cell, giveUp)).call;
    const { balance, reserved } = await balanceOf(cell, giveUp);
    if (balance <= reserved) {
      throw new FogaError(`The cell has ${inEther(balance)} in the escrow, and none of it is free.`);
    }
    return { terms: { withdrawn: balance - reserved, given }, effects: { kind: "derisk", isDue: true } };
  },

  *flow({ withdrawn }, { by, cell }): Flow<void> {
    yield { by, calls: { withdraw: cell.world.disputes.escrow.call("withdrawBalance", [withdrawn]) } };
  },

  async conclude({ withdrawn, given }, done) {
    const { cell } = done;
    if (given && (await findOrder(cell, given))) {
      // The provider is told, or it would serve this call from the next one's deposit.
      const order = await saveOrder(cell, given, { wantedUntil: 0n });
      await collect(cell, given, order, (await cell.follower.current()).timestamp);
    }
    return { withdrawn, ...sentBy(done) };
  },

  preview: ({ withdrawn }, { jobId }) => ({ withdrawn, ...unsent(jobId) }),
});

/** Who gets a held charge when its time is up. */
export const payeeOf = (call: IndexedCall) => (call.deliveredAt > 0n ? call.provider : call.client);

export const serviceSettle = write({
  name: "service_settle",
  title: "Settle a held charge",
  description:
    "Ends the hold on a call's charge once its dispute period is over: it goes to the provider if that delivered, and " +
    "otherwise back to the client. Anyone may, and the running node of whoever gains does. Then service_withdraw.",
  ercs: [8471],
  visibility: "operator",
  isWayOut: true,
  input: z.strictObject({ callId }),
  output: z.object({ state: z.enum(["Released", "Refunded"]), ...sent }),
  jobIdOf: recurring("service_settle"),

  async plan({ callId: id }, { cell }) {
    const { call, now } = await requireCall(cell, id);
    if (call.state !== "Held") throw new FogaError(`Call ${id} is ${call.state}, so nothing is held for it.`);
    const left = heldUntil(call) - now;
    if (left >= 0n) throw new Refusal("input", forNow(`The charge of call ${id} is held for ${left + 1n} s more.`));

    const isDue = payeeOf(call) === cell.address;
    const state = call.deliveredAt > 0n ? ("Released" as const) : ("Refunded" as const);
    return { terms: { callId: id, state }, effects: { isDue, heedsStop: !isDue } };
  },

  flow: ({ callId: id }, { key, cell }) => releaseCall(key, cell.world.disputes, id),

  async conclude({ callId: id }, done) {
    const { moved } = done.outcome;
    if (moved === null) throw new FogaError(`Call ${id} changed before this was mined, and nothing moved.`);
    return { state: moved, ...sentBy(done) };
  },

  preview: ({ state }, { jobId }) => ({ state, ...unsent(jobId) }),
});
