export const AssertionLevelEligibilityAbi = [
  {"inputs":[{"internalType":"contract IEligibilityAssertions","name":"assertions_","type":"address"},{"internalType":"bytes32","name":"schemeId_","type":"bytes32"},{"internalType":"uint8","name":"minLevel_","type":"uint8"},{"internalType":"address[]","name":"issuers_","type":"address[]"}],"stateMutability":"nonpayable","type":"constructor"},
  {"inputs":[],"name":"AssertionLevelNoThreshold","type":"error"},
  {"inputs":[],"name":"AssertionLevelZeroSource","type":"error"},
  {"inputs":[],"name":"SUBJECT_ACCOUNT","outputs":[{"internalType":"bytes32","name":"","type":"bytes32"}],"stateMutability":"view","type":"function"},
  {"inputs":[],"name":"assertions","outputs":[{"internalType":"contract IEligibilityAssertions","name":"","type":"address"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"bytes32","name":"","type":"bytes32"},{"internalType":"bytes32","name":"","type":"bytes32"},{"internalType":"address","name":"account","type":"address"}],"name":"isEligible","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
  {"inputs":[],"name":"issuers","outputs":[{"internalType":"address[]","name":"","type":"address[]"}],"stateMutability":"view","type":"function"},
  {"inputs":[],"name":"minLevel","outputs":[{"internalType":"uint8","name":"","type":"uint8"}],"stateMutability":"view","type":"function"},
  {"inputs":[],"name":"schemeId","outputs":[{"internalType":"bytes32","name":"","type":"bytes32"}],"stateMutability":"view","type":"function"},
] as const;
