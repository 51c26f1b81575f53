export const ASFEvaluationAbi = [
] as const;
