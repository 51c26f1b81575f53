import type { Scene } from "./scene.ts";
import { council } from "./scenes/t0-council.ts";
import { safetySpecification } from "./scenes/t0-safety.ts";
import { servicePolicy } from "./scenes/t0-service-policy.ts";
import { standingSchemes } from "./scenes/t0-standing.ts";
import { births } from "./scenes/t1-births.ts";
import { credentialProof } from "./scenes/t1-credential.ts";
import { skills } from "./scenes/t2-skills.ts";
import { hashlockWork } from "./scenes/t3-hashlock.ts";
import { predicateProof } from "./scenes/t3-predicate.ts";
import { swarm } from "./scenes/t4-swarm.ts";
import { governance } from "./scenes/t5-governance.ts";
import { dispute } from "./scenes/t6-dispute.ts";
import { guardiansStop } from "./scenes/t7-stop.ts";
import { measurement } from "./scenes/t8-measurement.ts";
import { succession } from "./scenes/t9-succession.ts";

/** Raised whenever a scene sends other calls than before, since a store of the old story could not resume. */
export const STORY_VERSION = "2";

export const STORY: readonly Scene[] = [
  standingSchemes,
  safetySpecification,
  council,
  servicePolicy,
  births,
  credentialProof,
  skills,
  hashlockWork,
  predicateProof,
  swarm,
  governance,
  dispute,
  guardiansStop,
  measurement,
  succession,
];
