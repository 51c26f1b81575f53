import type { Feature } from "../../node/feature.ts";
import { inGroup } from "../../node/groups.ts";
import { standingAttest, standingRegister, standingRevoke } from "./attesting.ts";
import { standingCommitment, standingProveCredential, standingProvePredicate } from "./proving.ts";

/** Vouching for others, and proving what others have signed for the cell. */
export const standingFeature: Feature = {
  capabilities: inGroup("standing", [
    ...[standingRegister, standingAttest, standingRevoke],
    ...[standingCommitment, standingProveCredential, standingProvePredicate],
  ]),
};
