import type { Feature } from "../../node/feature.ts";
import { budgetGate } from "./gate.ts";

export const budgetFeature: Feature = { gates: [budgetGate] };
