export const IIdentityCompanionAbi = [
  {"inputs":[],"name":"getIdentityRegistry","outputs":[{"internalType":"address","name":"identityRegistry","type":"address"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"address","name":"identityRegistry_","type":"address"}],"name":"initialize","outputs":[],"stateMutability":"nonpayable","type":"function"},
] as const;
