export const ITaskVerifierAbi = [
  {"inputs":[{"internalType":"address","name":"taskContract","type":"address"},{"internalType":"uint256","name":"tokenId","type":"uint256"},{"internalType":"uint256","name":"submissionId","type":"uint256"},{"internalType":"address","name":"fulfiller","type":"address"},{"internalType":"bytes32","name":"resultHash","type":"bytes32"},{"internalType":"bytes","name":"proof","type":"bytes"}],"name":"verifyFulfillment","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"nonpayable","type":"function"},
] as const;
