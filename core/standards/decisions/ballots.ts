import { type Address, type Hex, isAddressEqual } from "viem";
import type { Call } from "../../chain/call.ts";
import { unlessReverted } from "../../chain/revert.ts";
import type { DecisionsContracts } from "./contracts.ts";

type Ballot = { issueId: Hex; round: number; body: number; voter: Address; approve: boolean };
type SignedBallot = Pick<Ballot, "voter" | "approve"> & { signature: Hex };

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
 * whole batch, so each is first tried alone, and a voter's second and all after the deciding one are left out.
 */
export async function relayBallots(
  { registry, policies }: DecisionsContracts,
  { issueId, body }: Pick<Ballot, "issueId" | "body">,
  collected: readonly SignedBallot[],
): Promise<Call | null> {
  const relay = (ballots: readonly SignedBallot[]) =>
    registry.call("submitSignedBallots", [
      issueId,
      body,
      ballots.map(({ voter }) => voter),
      ballots.map(({ approve }) => approve),
      ballots.map(({ signature }) => signature),
    ]);

  const { policyId, roundCount } = await registry.read("getResult", [issueId]);
  const [{ members, k }, tally, trials] = await Promise.all([
    policies.read("bodyOf", [policyId, body]),
    registry.read("getBodyState", [issueId, roundCount, body]),
    Promise.all(collected.map((ballot) => unlessReverted(registry.reader.call(relay([ballot]))))),
  ]);

  const batch: SignedBallot[] = [];
  const count = { yes: tally.yes, no: tally.no };
  for (const ballot of collected.filter((_, index) => trials[index] !== null)) {
    if (count.yes >= k || count.no > members.length - k) break;
    if (batch.some(({ voter }) => isAddressEqual(voter, ballot.voter))) continue;
    batch.push(ballot);
    count[ballot.approve ? "yes" : "no"]++;
  }
  return batch.length === 0 ? null : relay(batch);
}
