export const IADRFVerifierAbi = [
  {"inputs":[{"internalType":"bytes4","name":"interfaceId","type":"bytes4"}],"name":"supportsInterface","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"bytes32","name":"proposition","type":"bytes32"},{"internalType":"bytes32","name":"params","type":"bytes32"},{"internalType":"bytes","name":"inputs","type":"bytes"}],"name":"verify","outputs":[{"internalType":"enum Value","name":"value","type":"uint8"},{"internalType":"bytes32","name":"resultHash","type":"bytes32"}],"stateMutability":"view","type":"function"},
] as const;
