export const IADRFExecutorAbi = [
  {"inputs":[{"internalType":"bytes32","name":"caseId","type":"bytes32"},{"internalType":"bytes32","name":"effectId","type":"bytes32"}],"name":"enact","outputs":[],"stateMutability":"nonpayable","type":"function"},
] as const;
