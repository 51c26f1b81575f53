export const SwarmWordsAbi = [
] as const;
