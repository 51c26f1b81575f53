export const HashlockVerifierAbi = [
  {"inputs":[{"internalType":"bytes32","name":"answerHash","type":"bytes32"}],"name":"HashlockAlreadyCommitted","type":"error"},
  {"inputs":[{"internalType":"address","name":"caller","type":"address"}],"name":"HashlockNotUpdateAuthority","type":"error"},
  {"inputs":[],"name":"HashlockZeroAnswerHash","type":"error"},
  {"anonymous":false,"inputs":[{"indexed":true,"internalType":"address","name":"taskContract","type":"address"},{"indexed":true,"internalType":"uint256","name":"tokenId","type":"uint256"},{"indexed":false,"internalType":"bytes32","name":"answerHash","type":"bytes32"}],"name":"AnswerCommitted","type":"event"},
  {"inputs":[{"internalType":"bytes32","name":"key","type":"bytes32"}],"name":"answerHashOf","outputs":[{"internalType":"bytes32","name":"answerHash","type":"bytes32"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"address","name":"taskContract","type":"address"},{"internalType":"uint256","name":"tokenId","type":"uint256"},{"internalType":"bytes32","name":"answerHash","type":"bytes32"}],"name":"commitAnswer","outputs":[],"stateMutability":"nonpayable","type":"function"},
  {"inputs":[{"internalType":"address","name":"taskContract","type":"address"},{"internalType":"uint256","name":"tokenId","type":"uint256"}],"name":"key","outputs":[{"internalType":"bytes32","name":"","type":"bytes32"}],"stateMutability":"pure","type":"function"},
  {"inputs":[{"internalType":"bytes4","name":"interfaceId","type":"bytes4"}],"name":"supportsInterface","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"pure","type":"function"},
  {"inputs":[{"internalType":"address","name":"taskContract","type":"address"},{"internalType":"uint256","name":"tokenId","type":"uint256"},{"internalType":"uint256","name":"","type":"uint256"},{"internalType":"address","name":"fulfiller","type":"address"},{"internalType":"bytes32","name":"resultHash","type":"bytes32"},{"internalType":"bytes","name":"proof","type":"bytes"}],"name":"verifyFulfillment","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
] as const;
