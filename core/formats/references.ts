import type { Address } from "viem";

/** How documents name an account or a contract: CAIP-10, in lower case. */
export const accountRef = (chainId: number, address: Address) => `eip155:${chainId}:${address.toLowerCase()}`;

/** The CAIP-19 name of a chain's own currency. */
export const nativeAssetRef = (chainId: number) => `eip155:${chainId}/slip44:60`;

/** How documents name an ERC-721 token: CAIP-19, in lower case. */
export const tokenRef = (chainId: number, token: Address, tokenId: bigint) =>
  `eip155:${chainId}/erc721:${token.toLowerCase()}/${tokenId}`;
