export const ISwarmVerdictsAbi = [
  {"inputs":[{"internalType":"bytes32","name":"issueId","type":"bytes32"}],"name":"getResult","outputs":[{"internalType":"enum ProcedureState","name":"state","type":"uint8"},{"internalType":"enum OutcomeType","name":"outcomeType","type":"uint8"},{"internalType":"bool","name":"outcomeYes","type":"bool"},{"internalType":"uint256","name":"","type":"uint256"},{"internalType":"uint256","name":"","type":"uint256"},{"internalType":"uint256","name":"finalAt","type":"uint256"}],"stateMutability":"view","type":"function"},
] as const;
