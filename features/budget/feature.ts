import type { Feature } from "../../node/feature.ts";
import { budgetGate } from "./gate.ts";
import { tokenOpen } from "./open-token.ts";

export const budgetFeature: Feature = { capabilities: [tokenOpen], gates: [budgetGate] };
