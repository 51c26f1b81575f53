export const IEligibilityAnchorsAbi = [
  {"inputs":[{"internalType":"address","name":"anchor","type":"address"}],"name":"state","outputs":[{"internalType":"uint8","name":"","type":"uint8"}],"stateMutability":"view","type":"function"},
] as const;
