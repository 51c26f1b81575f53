import { type Address, type Hex, hashTypedData, zeroHash } from "viem";
import type { Proof } from "./layouts.ts";

/** What a relying party asks of a prover. A zero `policyId` asks for each of the schemes. */
export type Challenge = {
  verifierSubjectKey: Hex;
  proverSubjectKey: Hex;
  schemeIds: readonly Hex[];
  policyId: Hex;
  nonce: Hex;
  expiry: bigint;
};

/** The prover's answer: recorded assertions, one proof that is only shown, or both. */
export type Presentation = Proof & { challengeHash: Hex; assertionIds: readonly Hex[]; proofSchemeId: Hex };

export type SignedPresentation = { presentation: Presentation; signer: Address; signature: Hex };

/** The assertion registry that both parties rely on. */
type HandshakeDomain = { chainId: number; verifyingContract: Address };

const types = {
  KYAChallenge: [
    { name: "verifierSubjectKey", type: "bytes32" },
    { name: "proverSubjectKey", type: "bytes32" },
    { name: "schemeIds", type: "bytes32[]" },
    { name: "policyId", type: "bytes32" },
    { name: "nonce", type: "bytes32" },
    { name: "expiry", type: "uint64" },
  ],
  KYAPresentation: [
    { name: "challengeHash", type: "bytes32" },
    { name: "assertionIds", type: "bytes32[]" },
    { name: "proofSchemeId", type: "bytes32" },
    { name: "publicInputs", type: "bytes" },
    { name: "proof", type: "bytes" },
  ],
} as const;

const typed = (domain: HandshakeDomain) => ({ types, domain: { ...domain, name: "KYA", version: "1" } });

export const challengeHashOf = (domain: HandshakeDomain, message: Challenge): Hex =>
  hashTypedData({ ...typed(domain), primaryType: "KYAChallenge", message });

const typedPresentation = (domain: HandshakeDomain, message: Presentation) =>
  ({ ...typed(domain), primaryType: "KYAPresentation", message }) as const;

export const presentationHashOf = (domain: HandshakeDomain, message: Presentation): Hex =>
  hashTypedData(typedPresentation(domain, message));

/** Someone who controls the prover: a viem account, or a cell's address with `signAsOwner` or `signAsOperator`. */
type Presenter = { address: Address; signTypedData(typed: ReturnType<typeof typedPresentation>): Promise<Hex> };

/** Answers a challenge. A proof must be made for `ephemeralDomainOf` it. */
export async function present(
  presenter: Presenter,
  domain: HandshakeDomain,
  challenge: Challenge,
  { assertionIds = [], proof }: { assertionIds?: readonly Hex[]; proof?: Proof & { schemeId: Hex } },
): Promise<SignedPresentation> {
  const presentation = {
    challengeHash: challengeHashOf(domain, challenge),
    assertionIds,
    proofSchemeId: proof?.schemeId ?? zeroHash,
    publicInputs: proof?.publicInputs ?? "0x",
    proof: proof?.proof ?? "0x",
  };
  const signature = await presenter.signTypedData(typedPresentation(domain, presentation));
  return { presentation, signer: presenter.address, signature };
}
