import { z } from "zod";
import { read } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address, hash, integer, wei } from "../../node/fields.ts";
import { balanceOf } from "./balance.ts";
import { CALL_STATES, callId, heldUntil, type IndexedCall, listCalls, requireCall } from "./calls.ts";
import { casesOver } from "./disputes/cases.ts";
import { fileBy } from "./disputes/filing.ts";
import { findOrder } from "./orders.ts";

const callView = z.object({
  callId: integer,
  client: address,
  provider: address,
  price: wei,
  skill: z.string().nullable().describe("Null unless the cell has the call's request"),
  committedVersion: hash,
  declaredVersion: hash.nullable().describe("Null until it is delivered"),
  state: z.enum(CALL_STATES).describe("Open until it is charged"),
  fileBy: integer.nullable().describe("The last second in which this cell can dispute the delivery"),
  heldUntil: integer.nullable(),
  caseIds: z.array(hash),
});

async function viewOf(cell: Cell, call: IndexedCall): Promise<z.output<typeof callView>> {
  const order = await findOrder(cell, call);
  return {
    ...call,
    skill: order?.skill ?? null,
    fileBy: (order && fileBy(call, order)) ?? null,
    heldUntil: call.state === "Held" ? heldUntil(call) : null,
    caseIds: (await casesOver(cell.store.db, call.callId)).map(({ caseId }) => caseId),
  };
}

export const serviceList = read({
  name: "service_list",
  title: "List the cell's service calls",
  description: "The calls that this cell has bought or sold, newest first, and what it has in the escrow.",
  ercs: [8471],
  visibility: "operator",
  isWayOut: true,
  input: z.strictObject({
    side: z.enum(["client", "provider"]).default("client").describe("The cell's part in them"),
    limit: z.int().min(1).max(200).default(50).describe("How many at most"),
    before: integer.optional().describe("For the next page: the last callId of the page before"),
  }),
  output: z.object({
    balance: wei.describe("In the escrow, held charges aside"),
    reserved: wei.describe("The prices of the calls that the cell waits for"),
    calls: z.array(callView),
  }),

  async read({ side, ...page }, { cell }) {
    const balance = await balanceOf(cell);
    return {
      ...balance,
      calls: await Array.fromAsync(await listCalls(cell, side, page), (call) => viewOf(cell, call)),
    };
  },
});

export const serviceInspect = read({
  name: "service_inspect",
  title: "Inspect a service call",
  description: "Where any call in the escrow stands, with its deadlines in Unix time. dispute_inspect shows its cases.",
  ercs: [8471],
  visibility: "operator",
  isWayOut: true,
  input: z.strictObject({ callId }),
  output: callView,
  read: async ({ callId: id }, { cell }) => viewOf(cell, (await requireCall(cell, id)).call),
});
