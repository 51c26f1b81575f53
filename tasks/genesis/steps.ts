export const STEP_TITLES = {
  T0: "World registrations",
  T1: "Three births",
  T2: "Skills",
  T3: "Work accepted by machine",
  T4: "A swarm",
  T5: "Governance",
  T6: "A dispute",
  T7: "The guardian's stop",
  T8: "Measurement",
  T9: "Succession",
} as const;

export type Step = keyof typeof STEP_TITLES;

/** In order, which is also the order of their names. */
export const STEPS = Object.keys(STEP_TITLES) as Step[];

/** What is left to play as far as `until`. */
export const stepsAfter = (completed: Step | undefined, until: Step) =>
  STEPS.filter((step) => step > (completed ?? "") && step <= until);

/** Keys of operations and ids of checks both begin with their step. */
export const stepOf = (key: string) => key.slice(0, 2) as Step;

export const STANDARDS = {
  8004: "identity",
  8338: "skills",
  8414: "tenders",
  8419: "standing",
  8434: "liveness",
  8436: "decisions",
  8444: "discovery",
  8447: "swarms",
  8454: "units",
  8468: "safety",
  8471: "disputes",
} as const;

export type Erc = keyof typeof STANDARDS;
