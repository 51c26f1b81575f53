// SPDX-License-Identifier: GPL-3.0-only
pragma circom 2.2.0;

include "circomlib/circuits/eddsaposeidon.circom";
include "circomlib/circuits/poseidon.circom";
include "words.circom";

// Some key of the Merkle set under `root` signed `message`. Which key it was stays private.
template SignedByMember(depth) {
    signal input root[2];
    signal input message;
    signal input publicKey[2];
    signal input signature[3]; // R8x, R8y, S
    signal input position; // Its bits, lowest first, say where our node is the right child.
    signal input siblings[depth];

    EdDSAPoseidonVerifier()(
        enabled <== 1,
        Ax <== publicKey[0],
        Ay <== publicKey[1],
        R8x <== signature[0],
        R8y <== signature[1],
        S <== signature[2],
        M <== message
    );

    signal isRight[depth] <== Num2Bits(depth)(position);
    signal node[depth + 1];
    signal swap[depth];
    node[0] <== Poseidon(2)(publicKey);
    for (var i = 0; i < depth; i++) {
        swap[i] <== isRight[i] * (siblings[i] - node[i]);
        node[i + 1] <== Poseidon(2)([node[i] + swap[i], siblings[i] - swap[i]]);
    }

    signal reached[2] <== ToWord()(node[depth]);
    root === reached;
}
