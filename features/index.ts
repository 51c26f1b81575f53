import type { Feature } from "../node/feature.ts";
import { safetyFeature } from "./safety/feature.ts";
import { skillsFeature } from "./skills/feature.ts";

/** Everything that a cell can do. Gates are asked in this order. */
export const FEATURES: readonly Feature[] = [safetyFeature, skillsFeature];
