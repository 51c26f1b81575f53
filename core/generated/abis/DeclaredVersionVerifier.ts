export const DeclaredVersionVerifierAbi = [
  {"inputs":[],"name":"STATEMENT","outputs":[{"internalType":"bytes32","name":"","type":"bytes32"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"address","name":"service","type":"address"},{"internalType":"uint256","name":"callId","type":"uint256"}],"name":"propositionFor","outputs":[{"internalType":"bytes32","name":"","type":"bytes32"}],"stateMutability":"pure","type":"function"},
  {"inputs":[{"internalType":"bytes4","name":"interfaceId","type":"bytes4"}],"name":"supportsInterface","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"pure","type":"function"},
  {"inputs":[{"internalType":"bytes32","name":"proposition","type":"bytes32"},{"internalType":"bytes32","name":"params","type":"bytes32"},{"internalType":"bytes","name":"inputs","type":"bytes"}],"name":"verify","outputs":[{"internalType":"enum Value","name":"value","type":"uint8"},{"internalType":"bytes32","name":"resultHash","type":"bytes32"}],"stateMutability":"view","type":"function"},
] as const;
