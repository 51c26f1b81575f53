export const IVersionedServiceAbi = [
  {"inputs":[{"internalType":"uint256","name":"callId","type":"uint256"}],"name":"versionsOf","outputs":[{"internalType":"bytes32","name":"committed","type":"bytes32"},{"internalType":"bytes32","name":"declared","type":"bytes32"}],"stateMutability":"view","type":"function"},
] as const;
