import { MARKDOWN_PROFILE } from "../../core/packages/defaults.ts";
import { QUICKJS_PROFILE, TOOL_PROFILE } from "../../core/sandbox/manifest.ts";
import { sandbox } from "../../core/sandbox/quickjs.ts";
import type { Feature } from "../../node/feature.ts";
import { modelExecutor } from "./executors/model.ts";
import { toolExecutor } from "./executors/tool.ts";
import { skillGate } from "./gate.ts";
import { skillMint } from "./mint.ts";
import { skillOffer, skillWithdraw } from "./offer.ts";
import { indexMigrations, skillTokens } from "./projection.ts";
import { skillDescribe, skillInspect, skillList } from "./reads.ts";
import { restoreSkills } from "./recover.ts";
import { skillRun } from "./run.ts";
import { runMigrations } from "./runs.ts";
import { skillUpdate } from "./update.ts";

export const skillsFeature: Feature = {
  capabilities: [skillList, skillInspect, skillDescribe, skillRun, skillMint, skillUpdate, skillOffer, skillWithdraw],
  gates: [skillGate],
  executors: { [QUICKJS_PROFILE]: () => sandbox, [TOOL_PROFILE]: toolExecutor, [MARKDOWN_PROFILE]: modelExecutor },
  projections: [skillTokens],
  migrations: { ...runMigrations, ...indexMigrations },
  onOpen: restoreSkills,
};
