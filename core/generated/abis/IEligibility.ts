export const IEligibilityAbi = [
  {"inputs":[{"internalType":"bytes32","name":"swarmId","type":"bytes32"},{"internalType":"bytes32","name":"roleId","type":"bytes32"},{"internalType":"address","name":"account","type":"address"}],"name":"isEligible","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
] as const;
