// SPDX-License-Identifier: GPL-3.0-only
pragma circom 2.2.0;

include "circomlib/circuits/bitify.circom";

// A 256-bit word does not fit the field, so it travels as [high half, low half].

template FitsIn(bits) {
    signal input value;

    _ <== Num2Bits(bits)(value);
}

template IsWord() {
    signal input halves[2];

    FitsIn(128)(halves[0]);
    FitsIn(128)(halves[1]);
}

// The strict decomposition refuses the bits of `element + r`, so each element has one split and one nullifier.
template ToWord() {
    signal input element;
    signal output halves[2];

    signal bits[254] <== Num2Bits_strict()(element);
    var high = 0;
    var low = 0;
    for (var i = 0; i < 126; i++) high += bits[128 + i] * 2 ** i;
    for (var i = 0; i < 128; i++) low += bits[i] * 2 ** i;
    halves <== [high, low];
}
