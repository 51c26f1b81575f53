import type { Address, Hex } from "viem";
import { max } from "../../amounts.ts";
import { FogaError } from "../../errors.ts";
import type { DecisionsContracts } from "../decisions/contracts.ts";
import { nextLineage, readPolicy } from "../decisions/policy.ts";
import type { DisputesContracts } from "./contracts.ts";
import { SERVICE_FAMILY, type ServicePolicy, servicePolicyOf } from "./service-policy.ts";

/** For a crank that must be turned by a deadline, so that a node may be down for a day without losing a refund. */
const SLACK = 86_400n;
/** A council's finding cannot be reviewed, yet this window must pass. */
const REVIEW = 60n;

/** The next version of an authority's service policy, with windows that fit this council's procedure. */
export async function servicePolicyFor(
  { disputes, decisions }: { disputes: DisputesContracts; decisions: DecisionsContracts },
  { filingWindow, ...terms }: { authority: Address; councilPolicyId: Hex; filingWindow: bigint },
): Promise<ServicePolicy> {
  const council = await readPolicy(decisions, terms.councilPolicyId);
  if (council === null) throw new FogaError(`There is no council ${terms.councilPolicyId}.`);

  const decisionWindow = council.maxTotalDuration + SLACK;
  const windows = {
    filingWindow,
    evidenceWindow: max(1n, ...council.bodies.map(({ window }) => window)),
    decisionWindow,
    reviewWindow: REVIEW,
    maxTotalDuration: 2n * decisionWindow + REVIEW,
    enactmentMargin: SLACK,
  };
  const lineage = await nextLineage(disputes.policies, SERVICE_FAMILY, terms.authority);
  return servicePolicyOf(disputes, { ...terms, windows, lineage });
}
