export const IOnchainTaskDocumentAbi = [
  {"anonymous":false,"inputs":[{"indexed":true,"internalType":"uint256","name":"tokenId","type":"uint256"},{"indexed":false,"internalType":"bytes32","name":"tdHash","type":"bytes32"}],"name":"TaskDocumentPublished","type":"event"},
  {"inputs":[{"internalType":"uint256","name":"tokenId","type":"uint256"}],"name":"hasOnchainTaskDocument","outputs":[{"internalType":"bool","name":"","type":"bool"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"uint256","name":"tokenId","type":"uint256"},{"internalType":"bytes","name":"document","type":"bytes"}],"name":"publishTaskDocument","outputs":[],"stateMutability":"nonpayable","type":"function"},
  {"inputs":[{"internalType":"uint256","name":"tokenId","type":"uint256"}],"name":"taskDocument","outputs":[{"internalType":"bytes","name":"document","type":"bytes"}],"stateMutability":"view","type":"function"},
  {"inputs":[{"internalType":"uint256","name":"tokenId","type":"uint256"},{"internalType":"bytes","name":"document","type":"bytes"},{"internalType":"bytes32","name":"taskHash","type":"bytes32"}],"name":"updateTaskWithDocument","outputs":[],"stateMutability":"nonpayable","type":"function"},
] as const;
