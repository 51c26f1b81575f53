export const ICellLivenessAbi = [
  {"inputs":[{"internalType":"address","name":"anchor","type":"address"}],"name":"bindingOf","outputs":[{"internalType":"address","name":"registry","type":"address"},{"internalType":"uint256","name":"agentId","type":"uint256"},{"internalType":"uint64","name":"boundAt","type":"uint64"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"address","name":"anchor","type":"address"}],"name":"state","outputs":[{"internalType":"uint8","name":"","type":"uint8"}],"stateMutability":"view","type":"function"},
] as const;
