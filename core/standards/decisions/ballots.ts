import { type Address, type Hex, isAddressEqual } from "viem";
import type { Call } from "../../chain/call.ts";
import type { DecisionsContracts } from "./contracts.ts";

export type Ballot = { issueId: Hex; round: number; body: number; voter: Address; approve: boolean };
export type SignedBallot = Pick<Ballot, "voter" | "approve"> & { signature: Hex };

/** What a member of a SIGNED_BALLOTS body signs, in the form that viem's `signTypedData` takes. */
export function ballotTypedData(chainId: number, registry: Address, ballot: Ballot) {
  return {
    domain: { name: "ACDF", version: "1", chainId, verifyingContract: registry },
    types: {
      Ballot: [
        { name: "issueId", type: "bytes32" },
        { name: "round", type: "uint32" },
        { name: "body", type: "uint32" },
        { name: "voter", type: "address" },
        { name: "approve", type: "bool" },
      ],
    },
    primaryType: "Ballot",
    message: ballot,
  } as const;
}

/**
 * The call that relays collected ballots, or null if none of them can count any more. One refused ballot reverts a
 * whole batch, so this leaves out strangers, those who have voted, and every ballot after the deciding one.
 */
export async function relayBallots(
  { registry, policies }: DecisionsContracts,
  { issueId, body }: Pick<Ballot, "issueId" | "body">,
  collected: readonly SignedBallot[],
): Promise<Call | null> {
  const { policyId, roundCount } = await registry.read("getResult", [issueId]);
  const [{ members, k }, tally, voted] = await Promise.all([
    policies.read("bodyOf", [policyId, body]),
    registry.read("getBodyState", [issueId, roundCount, body]),
    Promise.all(collected.map(({ voter }) => registry.read("hasVoted", [issueId, roundCount, body, voter]))),
  ]);

  const batch: SignedBallot[] = [];
  const count = { yes: tally.yes, no: tally.no };
  for (const [index, ballot] of collected.entries()) {
    if (count.yes >= k || count.no > members.length - k) break;

    const isVoter = (address: Address) => isAddressEqual(address, ballot.voter);
    if (voted[index] || !members.some(isVoter) || batch.some(({ voter }) => isVoter(voter))) continue;
    batch.push(ballot);
    count[ballot.approve ? "yes" : "no"]++;
  }
  if (batch.length === 0) return null;

  return registry.call("submitSignedBallots", [
    issueId,
    body,
    batch.map(({ voter }) => voter),
    batch.map(({ approve }) => approve),
    batch.map(({ signature }) => signature),
  ]);
}
