import type { Address } from "viem";

/** How documents name an ERC-721 token: CAIP-19, in lower case. */
export const tokenRef = (chainId: number, token: Address, tokenId: bigint) =>
  `eip155:${chainId}/erc721:${token.toLowerCase()}/${tokenId}`;
