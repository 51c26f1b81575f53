import type { Feature } from "../../node/feature.ts";
import { aidHeartbeat } from "./heartbeat.ts";
import { heartbeatWatcher } from "./heartbeat-watcher.ts";
import { operatorRefill } from "./refill.ts";
import { refillWatcher } from "./refill-watcher.ts";
import { safetyWatcher } from "./safety-watcher.ts";

/** What keeps a cell able to act: a live identity, gas for its operator, and an eye on its guardian's stop. */
export const livenessFeature: Feature = {
  capabilities: [aidHeartbeat, operatorRefill],
  watchers: [heartbeatWatcher, refillWatcher, safetyWatcher],
};
