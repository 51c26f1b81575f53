export const ISettlementLedgerAbi = [
  {"inputs":[{"internalType":"uint256","name":"callId","type":"uint256"}],"name":"settlementCount","outputs":[{"internalType":"uint32","name":"","type":"uint32"}],"stateMutability":"view","type":"function"},
] as const;
