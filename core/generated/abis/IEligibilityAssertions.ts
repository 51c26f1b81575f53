export const IEligibilityAssertionsAbi = [
  {"inputs":[{"components":[{"internalType":"bytes32","name":"subjectType","type":"bytes32"},{"internalType":"bytes","name":"subjectData","type":"bytes"}],"internalType":"struct AssertionSubject","name":"subject","type":"tuple"},{"internalType":"bytes32","name":"schemeId","type":"bytes32"},{"internalType":"uint8","name":"minLevel","type":"uint8"},{"internalType":"address[]","name":"issuers","type":"address[]"}],"name":"check","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
] as const;
