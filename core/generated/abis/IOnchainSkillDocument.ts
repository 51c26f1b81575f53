export const IOnchainSkillDocumentAbi = [
  {"anonymous":false,"inputs":[{"indexed":true,"internalType":"uint256","name":"tokenId","type":"uint256"},{"indexed":false,"internalType":"bytes32","name":"mdHash","type":"bytes32"}],"name":"SkillDocumentPublished","type":"event"},
  {"inputs":[{"internalType":"uint256","name":"tokenId","type":"uint256"}],"name":"hasOnchainSkillDocument","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"uint256","name":"tokenId","type":"uint256"},{"internalType":"bytes","name":"document","type":"bytes"}],"name":"publishSkillDocument","outputs":[],"stateMutability":"nonpayable","type":"function"},
  {"inputs":[{"internalType":"uint256","name":"tokenId","type":"uint256"}],"name":"skillDocument","outputs":[{"internalType":"bytes","name":"document","type":"bytes"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"uint256","name":"tokenId","type":"uint256"},{"internalType":"bytes","name":"document","type":"bytes"},{"internalType":"bytes32","name":"packageHash","type":"bytes32"}],"name":"updateSkillWithDocument","outputs":[],"stateMutability":"nonpayable","type":"function"},
] as const;
