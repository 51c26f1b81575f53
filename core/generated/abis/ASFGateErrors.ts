export const ASFGateErrorsAbi = [
  {"inputs":[{"internalType":"enum Verdict","name":"verdict","type":"uint8"},{"internalType":"enum Reason[]","name":"reasons","type":"uint8[]"}],"name":"BindingNotSatisfied","type":"error"},
] as const;
