export const CompositeEligibilityAbi = [
  {"inputs":[{"internalType":"contract IEligibility[]","name":"modules_","type":"address[]"},{"internalType":"bool","name":"requireAll_","type":"bool"}],"stateMutability":"nonpayable","type":"constructor"},
  {"inputs":[{"internalType":"contract IEligibility","name":"module","type":"address"}],"name":"CompositeModuleNotContract","type":"error"},
  {"inputs":[],"name":"CompositeNoModules","type":"error"},
  {"inputs":[{"internalType":"bytes32","name":"swarmId","type":"bytes32"},{"internalType":"bytes32","name":"roleId","type":"bytes32"},{"internalType":"address","name":"account","type":"address"}],"name":"isEligible","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
  {"inputs":[],"name":"moduleCount","outputs":[{"internalType":"uint256","name":"","type":"uint256"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"uint256","name":"","type":"uint256"}],"name":"modules","outputs":[{"internalType":"contract IEligibility","name":"","type":"address"}],"stateMutability":"view","type":"function"},
  {"inputs":[],"name":"requireAll","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
] as const;
