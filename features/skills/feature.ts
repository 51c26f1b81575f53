import { MARKDOWN_PROFILE } from "../../core/packages/defaults.ts";
import { QUICKJS_PROFILE, TOOL_PROFILE } from "../../core/sandbox/manifest.ts";
import { sandbox } from "../../core/sandbox/quickjs.ts";
import type { Feature } from "../../node/feature.ts";
import { modelExecutor } from "./executors/model.ts";
import { toolExecutor } from "./executors/tool.ts";
import { skillGate } from "./gate.ts";
import { skillMint } from "./mint.ts";
import { skillOffer, skillWithdraw } from "./offer.ts";
import { skillTokens } from "./projection.ts";
import { skillDescribe, skillInspect, skillList } from "./reads.ts";
import { restoreSkills } from "./recover.ts";
import { skillRun } from "./run.ts";
import { createRunTable } from "./runs.ts";
import { createTokenTables } from "./tokens.ts";
import { skillUpdate } from "./update.ts";

export const skillsFeature: Feature = {
  capabilities: [skillList, skillInspect, skillDescribe, skillRun, skillMint, skillUpdate, skillOffer, skillWithdraw],
  gates: [skillGate],
  executors: { [QUICKJS_PROFILE]: () => sandbox, [TOOL_PROFILE]: toolExecutor, [MARKDOWN_PROFILE]: modelExecutor },
  projections: [skillTokens],
  migrations: {
    "0002-skills": {
      async up(db) {
        await createRunTable(db);
        await createTokenTables(db);
      },
    },
  },
  onOpen: restoreSkills,
};
