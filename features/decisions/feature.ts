import type { Feature } from "../../node/feature.ts";
import { inGroup } from "../../node/groups.ts";
import { councilForm } from "./council.ts";
import { caseOpen, issueAdvance } from "./cranks.ts";
import { issueProjection } from "./projection.ts";
import { ballotList, issueInspect } from "./reads.ts";
import { decisionWatcher } from "./stakes.ts";
import { decisionMigrations } from "./tables.ts";
import { ballotCast, issueAppeal } from "./voting.ts";

/** Deciding together: councils that judge work, and members who vote. */
export const decisionsFeature: Feature = {
  capabilities: inGroup("decisions", [
    ballotList,
    issueInspect,
    ballotCast,
    issueAppeal,
    councilForm,
    caseOpen,
    issueAdvance,
  ]),
  watchers: [decisionWatcher],
  projections: [issueProjection],
  migrations: decisionMigrations,
};
