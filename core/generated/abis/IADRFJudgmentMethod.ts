export const IADRFJudgmentMethodAbi = [
  {"inputs":[{"internalType":"bytes32","name":"params","type":"bytes32"}],"name":"maxDuration","outputs":[{"internalType":"uint64","name":"","type":"uint64"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"bytes32","name":"caseId","type":"bytes32"},{"internalType":"uint32","name":"subQuestion","type":"uint32"},{"internalType":"bytes32","name":"proposition","type":"bytes32"},{"internalType":"bytes32","name":"params","type":"bytes32"},{"internalType":"uint64","name":"deadline","type":"uint64"}],"name":"open","outputs":[{"internalType":"bytes32","name":"handle","type":"bytes32"}],"stateMutability":"nonpayable","type":"function"},
  {"inputs":[{"internalType":"bytes32","name":"caseId","type":"bytes32"},{"internalType":"uint32","name":"subQuestion","type":"uint32"}],"name":"review","outputs":[],"stateMutability":"nonpayable","type":"function"},
  {"inputs":[{"internalType":"bytes4","name":"interfaceId","type":"bytes4"}],"name":"supportsInterface","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
] as const;
