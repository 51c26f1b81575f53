import { type Address, type Hex, zeroAddress } from "viem";
import { keccakJcs } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";
import type { DisputesContracts } from "./contracts.ts";
import { SettlementState } from "./enums.ts";

/** What a client and a provider agree on for one call. */
export type ServiceTerms = {
  service: string;
  provider: Address;
  client: Address;
  /** In wei. */
  price: bigint;
  /** The hash of the skill package that must serve the call. */
  committedVersion: Hex;
  deliverable: string;
  /** The promise that a dispute would rest on. */
  clause: string;
  /** The seconds for which the charge is held. */
  disputePeriod: bigint;
};

/** The terms as a document, and the hash by which the escrow and a claim cite it. */
export function termsDocument(chainId: number, terms: ServiceTerms) {
  const document = {
    kind: "service-terms",
    service: terms.service,
    provider: accountRef(chainId, terms.provider),
    client: accountRef(chainId, terms.client),
    price: terms.price.toString(),
    committedVersion: terms.committedVersion.toLowerCase(),
    deliverable: terms.deliverable,
    clause: terms.clause,
    disputePeriod: Number(terms.disputePeriod),
  };
  return { document, hash: keccakJcs(document) };
}

/** A call with what became of its charge, or null if there is none under this id. `settlement` is null until charged. */
export async function readCall({ escrow }: Pick<DisputesContracts, "escrow">, callId: bigint) {
  const [call, held, charges] = await Promise.all([
    escrow.read("calls", [callId]),
    escrow.read("heldOf", [callId]),
    escrow.read("settlementCount", [callId]),
  ]);
  const [client, provider, price, termsHash, committedVersion, declaredVersion, createdAt, deliveredAt, disputePeriod] =
    call;
  if (client === zeroAddress) return null;

  const first = charges === 0 ? null : await escrow.read("settlementOf", [callId, 1]);
  const settlement = first && { at: first[0], state: SettlementState.nameOf(first[1]) };
  return {
    client,
    provider,
    price,
    termsHash,
    committedVersion,
    declaredVersion,
    createdAt,
    deliveredAt,
    disputePeriod,
    held,
    settlement,
  };
}
