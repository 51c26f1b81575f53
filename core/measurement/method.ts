import { keccakJcs } from "../formats/json.ts";

/** The ERC-8454 descriptor of how we measure. Its hash is the method's id, so any change makes another method. */
export const METHOD = {
  auf: "1.0",
  kind: "method",
  name: "x:foga:realized-net-cash-flow@1",
  version: "1.0.0",
  summary: "Ether that a unit earned in a window, less the gas paid for it. A flow, not the unit's value.",
  inputs: { type: "object", required: ["subject", "window", "payments"] },
  outputs: { $ref: "urn:auf:v1:observation.schema.json" },
  algorithm: {
    description:
      "Count each listed ERC-8414 reward and ERC-8471 release that settled in the window, in ether, to an account " +
      "that the unit holds or settles in. Internal transfers and shared rights are not counted. Gas is the fees of " +
      "the listed transactions; with none listed, gas and net are unknown.",
    formula: "net = inflow - gas",
  },
  composability: { mode: "conditional", conditions: "Additive where no payment or transaction is in two receipts." },
} as const;

export const METHOD_HASH = keccakJcs(METHOD);

/** The method's name among agents that write `foga.measurement-receipt/1`. */
export const PLAIN_METHOD_NAME = "foga.realized-net-cash-flow/1";
