import type { Feature } from "../../node/feature.ts";
import { inGroup } from "../../node/groups.ts";
import { completionWatcher } from "./completion.ts";
import { codeExecutor } from "./executor.ts";
import { checksGate } from "./gate.ts";
import { byChecks } from "./judging.ts";
import { codePost } from "./post.ts";
import { codeRunList } from "./runs.ts";
import { CODE_PROFILE } from "./terms.ts";
import { codeVerify } from "./verify.ts";

/** Paying for a patch, earning by one, and verifying another's. */
export const codingFeature: Feature = {
  capabilities: inGroup("coding", [codePost, codeVerify, codeRunList]),
  gates: [checksGate],
  executors: { [CODE_PROFILE]: codeExecutor },
  judgings: [byChecks],
  watchers: [completionWatcher],
};
