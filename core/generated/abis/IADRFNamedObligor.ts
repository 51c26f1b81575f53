export const IADRFNamedObligorAbi = [
  {"inputs":[{"components":[{"internalType":"uint256","name":"chainId","type":"uint256"},{"internalType":"address","name":"target","type":"address"},{"internalType":"uint256","name":"id","type":"uint256"},{"internalType":"bytes32","name":"versionHash","type":"bytes32"}],"internalType":"struct ObjectRef","name":"object","type":"tuple"},{"internalType":"bytes32","name":"eventRef","type":"bytes32"}],"name":"obligorOf","outputs":[{"internalType":"address","name":"","type":"address"}],"stateMutability":"view","type":"function"},
] as const;
