import type { Feature } from "../../node/feature.ts";
import { skillGate } from "./gate.ts";
import { skillMint } from "./mint.ts";
import { skillRun } from "./run.ts";
import { runMigrations } from "./runs.ts";
import { skillUpdate } from "./update.ts";

export const skillsFeature: Feature = {
  capabilities: [skillRun, skillMint, skillUpdate],
  gates: [skillGate],
  migrations: runMigrations,
};
