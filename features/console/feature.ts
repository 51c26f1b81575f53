import type { Mode } from "../../node/capability.ts";
import type { Feature } from "../../node/feature.ts";
import { passMigrations } from "./passes.ts";

declare module "../../node/feature.ts" {
  interface Feature {
    /** What it adds to the console. */
    console?: {
      /** Modules that export a panel by default, each as `<feature>/page/<name>`. */
      panels?: readonly string[];
      /** The writes that a page may ask for, each in this one mode. Whoever has a link can, with no wallet. */
      acts?: Readonly<Record<string, Mode>>;
    };
  }
}

/** None of these moves money on a session's word: a ruling carries its own signature, and a stop is only built. */
export const consoleFeature: Feature = {
  migrations: passMigrations,
  console: {
    acts: {
      hold_approve: "act",
      hold_veto: "act",
      lease_revoke: "act",
      guardian_suspend: "build",
      guardian_resume: "build",
    },
  },
};
