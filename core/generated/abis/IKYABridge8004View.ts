export const IKYABridge8004ViewAbi = [
  {"inputs":[{"internalType":"bytes32","name":"schemeId","type":"bytes32"}],"name":"getSchemeConfig","outputs":[{"internalType":"address[]","name":"trustedIssuers","type":"address[]"},{"internalType":"uint8[]","name":"responseMap","type":"uint8[]"},{"internalType":"bytes32","name":"configHash","type":"bytes32"},{"internalType":"bool","name":"configured","type":"bool"}],"stateMutability":"view","type":"function"},
  {"inputs":[],"name":"kyaRegistry","outputs":[{"internalType":"address","name":"","type":"address"}],"stateMutability":"view","type":"function"},
] as const;
