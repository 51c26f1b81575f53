import type { Feature } from "../../node/feature.ts";
import { inGroup } from "../../node/groups.ts";
import { swarmForm } from "./form.ts";
import { sharesGate } from "./gate.ts";
import { swarmSource } from "./payouts.ts";
import { swarmProjection } from "./projection.ts";
import { swarmPropose } from "./propose.ts";
import { swarmInspect, swarmList } from "./reads.ts";
import { swarmRecover } from "./recover.ts";
import { swarmJoin, swarmLeave } from "./seats.ts";
import { swarmClaim, swarmShare } from "./share.ts";
import { swarmSubmit } from "./submit.ts";
import { swarmMigrations } from "./tables.ts";
import { auditWatcher, sharingWatcher } from "./watchers.ts";

/** Doing a tender as a team. */
export const swarmsFeature: Feature = {
  capabilities: [
    ...inGroup("swarms", [swarmList, swarmInspect, swarmJoin, swarmLeave, swarmPropose]),
    ...inGroup("swarm-leading", [swarmForm, swarmSubmit, swarmClaim, swarmShare, swarmRecover]),
  ],
  gates: [sharesGate],
  watchers: [sharingWatcher, auditWatcher],
  projections: [swarmProjection],
  ledgerSources: [swarmSource],
  migrations: swarmMigrations,
};
