import { type Address, zeroAddress } from "viem";

/** The assets that are not tokens, as `setCaps` and `budgetOf` name them. */
export const ETHER: Address = zeroAddress;
export const OPERATOR_GAS: Address = "0x0000000000000000000000000000000000000001";

/** The most that the operator may send of an asset in one UTC day. */
export type Cap = { asset: Address; daily: bigint };

/** The account keeps a cap in 112 bits. */
export const LARGEST_CAP = 2n ** 112n - 1n;
