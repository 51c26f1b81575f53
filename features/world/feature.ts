import type { Feature } from "../../node/feature.ts";
import { worldDescribe } from "./describe.ts";
import { specRead } from "./texts.ts";

export const worldFeature: Feature = { capabilities: [worldDescribe, specRead] };
