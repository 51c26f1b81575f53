import { poseidon9 } from "poseidon-lite/poseidon9";
import type { Hex } from "viem";
import { encodeCredentialInputs, type Proof } from "../standards/standing/layouts.ts";
import type { ProvingKeys } from "./circuits.ts";
import { commitmentOf, type KeySet, memberSignalsOf, type Signed, secretSignalOf, sign } from "./key-set.ts";
import { type Occasion, occasionSignalsOf, prove } from "./prove.ts";
import { fitting, halvesOf } from "./words.ts";

/** What an attestor vouches for. It can be proved in every epoch until it expires, so keep that near. */
type Verdict = { subjectKey: Hex; schemeId: Hex; level: number; claimDigest: Hex; expiresAt: bigint };

export type Credential = Verdict & Signed;

export type CredentialWitness = Occasion & { credential: Credential; secret: Hex; issuers: KeySet };

/** The attestor's part. It sees the holder's commitment, never the secret. */
export function issueCredential(signingKey: Hex, verdict: Verdict, commitment: bigint): Credential {
  return { ...verdict, ...sign(signingKey, messageOf(verdict, commitment)) };
}

/** The holder's part: one proof for each registry and epoch. */
export async function proveCredential(keys: ProvingKeys, witness: CredentialWitness): Promise<Proof> {
  const { proof, nullifier } = await prove(keys, "credential", credentialSignalsOf(witness));
  const { credential, issuers, epoch } = witness;
  return {
    proof,
    publicInputs: encodeCredentialInputs({ ...credential, nullifier, issuerSetRoot: issuers.root, epoch }),
  };
}

export function credentialSignalsOf({ credential, secret, issuers, ...occasion }: CredentialWitness) {
  return {
    subjectKey: halvesOf(credential.subjectKey),
    schemeId: halvesOf(credential.schemeId),
    level: credential.level,
    claimDigest: halvesOf(credential.claimDigest),
    expiresAt: credential.expiresAt,
    issuerSetRoot: halvesOf(issuers.root),
    secret: secretSignalOf(secret),
    ...occasionSignalsOf(occasion),
    ...memberSignalsOf(issuers, messageOf(credential, commitmentOf(secret)), credential),
  };
}

function messageOf({ subjectKey, schemeId, level, claimDigest, expiresAt }: Verdict, commitment: bigint): bigint {
  return poseidon9([
    ...halvesOf(subjectKey),
    ...halvesOf(schemeId),
    fitting(8, "A credential's level", level),
    ...halvesOf(claimDigest),
    fitting(64, "A credential's expiry", expiresAt),
    commitment,
  ]);
}
