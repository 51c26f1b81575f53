import type { Feature } from "../../node/feature.ts";
import { byChecker } from "./checker.ts";
import { tenderCancel, tenderReclaim } from "./closing.ts";
import { judgeWatcher } from "./judge-watcher.ts";
import { byCouncil, byPerson } from "./people.ts";
import { tenderPost } from "./post.ts";
import { refundWatcher } from "./refund-watcher.ts";
import { byRerun } from "./rerun.ts";
import { submissionAccept, submissionReject } from "./rulings.ts";
import { submissionCheck, submissionFetch, submissionList } from "./submissions.ts";

/** Paying for an answer that the cell does not have. */
export const hiringFeature: Feature = {
  capabilities: [
    tenderPost,
    submissionList,
    submissionFetch,
    submissionCheck,
    submissionAccept,
    submissionReject,
    tenderCancel,
    tenderReclaim,
  ],
  watchers: [judgeWatcher, refundWatcher],
  judgings: [byChecker, byRerun, byPerson, byCouncil],
};
