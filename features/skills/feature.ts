import type { Feature } from "../../node/feature.ts";
import { skillGate } from "./gate.ts";
import { skillMint } from "./mint.ts";
import { indexMigrations, skillTokens } from "./projection.ts";
import { skillInspect, skillList } from "./reads.ts";
import { skillRun } from "./run.ts";
import { runMigrations } from "./runs.ts";
import { skillUpdate } from "./update.ts";

export const skillsFeature: Feature = {
  capabilities: [skillList, skillInspect, skillRun, skillMint, skillUpdate],
  gates: [skillGate],
  projections: [skillTokens],
  migrations: { ...runMigrations, ...indexMigrations },
};
