export type PublicChain = {
  /** Also the name of its Hardhat network. */
  name: string;
  chainId: number;
  /** The environment variable that holds one's own endpoint. */
  variable: string;
  /** Free and shared with everyone, so slow and limited. */
  endpoints: readonly [string, ...string[]];
  faucets: readonly string[];
  explorer: string;
};

/** The public chains that are known by name. */
export const CHAINS: readonly PublicChain[] = [
  {
    name: "sepolia",
    chainId: 11_155_111,
    variable: "SEPOLIA_RPC_URL",
    endpoints: ["https://ethereum-sepolia-rpc.publicnode.com", "https://sepolia.drpc.org"],
    faucets: ["https://cloud.google.com/application/web3/faucet/ethereum/sepolia", "https://sepolia-faucet.pk910.de"],
    explorer: "https://sepolia.etherscan.io",
  },
  {
    name: "baseSepolia",
    chainId: 84_532,
    variable: "BASE_SEPOLIA_RPC_URL",
    endpoints: ["https://sepolia.base.org", "https://base-sepolia-rpc.publicnode.com"],
    faucets: ["https://portal.cdp.coinbase.com/products/faucet", "https://www.alchemy.com/faucets/base-sepolia"],
    explorer: "https://sepolia.basescan.org",
  },
  {
    name: "optimismSepolia",
    chainId: 11_155_420,
    variable: "OPTIMISM_SEPOLIA_RPC_URL",
    endpoints: ["https://sepolia.optimism.io", "https://optimism-sepolia-rpc.publicnode.com"],
    faucets: ["https://console.optimism.io/faucet", "https://www.alchemy.com/faucets/optimism-sepolia"],
    explorer: "https://sepolia-optimism.etherscan.io",
  },
  {
    name: "arbitrumSepolia",
    chainId: 421_614,
    variable: "ARBITRUM_SEPOLIA_RPC_URL",
    endpoints: ["https://sepolia-rollup.arbitrum.io/rpc", "https://arbitrum-sepolia-rpc.publicnode.com"],
    faucets: ["https://www.alchemy.com/faucets/arbitrum-sepolia"],
    explorer: "https://sepolia.arbiscan.io",
  },
];

export const chainWithId = (chainId: number) => CHAINS.find((chain) => chain.chainId === chainId);
