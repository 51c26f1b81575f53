import { formatEther } from "viem";

export const sum = (amounts: readonly bigint[]) => amounts.reduce((total, amount) => total + amount, 0n);
export const max = (first: bigint, ...rest: bigint[]) => rest.reduce((a, b) => (b > a ? b : a), first);
export const min = (first: bigint, ...rest: bigint[]) => rest.reduce((a, b) => (b < a ? b : a), first);

export const inEther = (wei: bigint) => `${formatEther(wei)} ETH`;
