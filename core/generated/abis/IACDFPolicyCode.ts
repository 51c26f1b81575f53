export const IACDFPolicyCodeAbi = [
  {"inputs":[{"internalType":"bytes32","name":"policyId","type":"bytes32"}],"name":"codeOf","outputs":[{"internalType":"CodePointer","name":"","type":"address"}],"stateMutability":"view","type":"function"},
] as const;
