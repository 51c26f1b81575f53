// SPDX-License-Identifier: GPL-3.0-only
pragma circom 2.2.0;

include "circomlib/circuits/poseidon.circom";
include "lib/key-set.circom";
include "lib/words.circom";

// kya_public_v1: an attestor of the set signed this credential, for the holder of a secret that the prover knows.
// The order of the output and the public inputs is the published layout.
template Credential(depth) {
    signal output nullifier[2];

    signal input subjectKey[2];
    signal input level;
    signal input claimDigest[2];
    signal input expiresAt;
    signal input issuerSetRoot[2];
    signal input schemeId[2];
    signal input epoch;
    signal input admissionDomain[2];

    signal input secret;
    signal input publicKey[2];
    signal input signature[3];
    signal input position;
    signal input siblings[depth];

    IsWord()(subjectKey);
    IsWord()(claimDigest);
    IsWord()(schemeId);
    IsWord()(admissionDomain);
    FitsIn(8)(level);
    FitsIn(64)(expiresAt);
    FitsIn(64)(epoch);

    signal commitment <== Poseidon(1)([secret]);
    signal credential <== Poseidon(9)([
        subjectKey[0], subjectKey[1], schemeId[0], schemeId[1], level, claimDigest[0], claimDigest[1], expiresAt, commitment
    ]);
    SignedByMember(depth)(issuerSetRoot, credential, publicKey, signature, position, siblings);

    // The credential is part of its nullifier, so two that share a secret do not spend each other.
    nullifier <== ToWord()(Poseidon(7)([
        secret, schemeId[0], schemeId[1], admissionDomain[0], admissionDomain[1], epoch, credential
    ]));
}

component main {
    public [subjectKey, level, claimDigest, expiresAt, issuerSetRoot, schemeId, epoch, admissionDomain]
} = Credential(16);
