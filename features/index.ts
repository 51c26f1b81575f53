import type { Feature } from "../node/feature.ts";

/** Everything that a cell can do. Gates are asked in this order. */
export const FEATURES: readonly Feature[] = [];
