import { ETHER } from "../../core/cell/caps.ts";
import type { Feature } from "../../node/feature.ts";
import { inGroup } from "../../node/groups.ts";
import type { LedgerSource } from "../earnings/ledger.ts";
import { serviceDeposit, serviceSettle, serviceWithdraw } from "./balance.ts";
import { serviceCall, serviceResult } from "./buying.ts";
import { callProjection, createCallTable, findCall, LEDGER_SOURCE } from "./calls.ts";
import { caseProjection, createCaseTable } from "./disputes/cases.ts";
import { disputeAdvance, disputeEnact } from "./disputes/cranks.ts";
import { disputeAddEvidence, disputeInspect } from "./disputes/evidence.ts";
import { disputeFile } from "./disputes/filing.ts";
import { disputeWatcher } from "./disputes/watcher.ts";
import { createOrderTable, findOrder } from "./orders.ts";
import { serviceInspect, serviceList } from "./reads.ts";
import { serviceOrder, serviceQuote } from "./selling.ts";
import { profitGate, serviceDeliver, serviceRun } from "./serving.ts";
import { collectingWatcher, servingWatcher, withdrawingWatcher } from "./watchers.ts";

const callSource: LedgerSource = {
  name: LEDGER_SOURCE,
  async about(cell, callId) {
    const call = await findCall(cell.store.db, BigInt(callId));
    return call && { asset: ETHER, skill: (await findOrder(cell, call))?.skill ?? null };
  },
};

/** Runs of a skill that are bought and sold through the escrow, and disputes over them. */
export const servicesFeature: Feature = {
  capabilities: inGroup("services", [
    ...[serviceCall, serviceResult, serviceList, serviceInspect, serviceDeposit, serviceWithdraw],
    ...[serviceQuote, serviceOrder, serviceRun, serviceDeliver, serviceSettle],
    ...[disputeFile, disputeAddEvidence, disputeInspect, disputeAdvance, disputeEnact],
  ]),
  gates: [profitGate],
  watchers: [servingWatcher, collectingWatcher, disputeWatcher, withdrawingWatcher],
  projections: [callProjection, caseProjection],
  ledgerSources: [callSource],
  migrations: {
    "0002-services": {
      async up(db) {
        await createCallTable(db);
        await createCaseTable(db);
        await createOrderTable(db);
      },
    },
  },
};
