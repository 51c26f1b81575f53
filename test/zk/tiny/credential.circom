pragma circom 2.2.0;

// Stands in for a real circuit where only the setup is under test.
template Product() {
    signal input factors[2];
    signal output outputs[2];

    outputs <== [factors[0] * factors[1], factors[0] * factors[0]];
}

component main = Product();
