import type { Feature } from "../../node/feature.ts";
import { runMigrations } from "./runs.ts";

export const skillsFeature: Feature = { migrations: runMigrations };
