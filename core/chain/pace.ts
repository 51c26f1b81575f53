/** How long things take on a chain, and how long we are patient with them. */
export type Pace = {
  /** Between looks at the head while something is awaited. */
  pollMs: number;
  /** Between looks at block time while a window runs out. */
  clockPollMs: number;
  retries: number;
  firstRetryMs: number;
  /** How long an endpoint may lack a block that we have seen. */
  lagMs: number;
  /** How long a transaction may be pending before it is sent again with higher fees. */
  receiptMs: number;
  /** How many blocks must follow a receipt before work is built on it, such as a payment to an id that it names. */
  confirmations: bigint;
  /** Blocks this far below the head are final: no reorganization reaches them. */
  finalDepth: bigint;
};

export const PUBLIC_PACE: Pace = {
  pollMs: 4000,
  clockPollMs: 5000,
  retries: 6,
  firstRetryMs: 500,
  lagMs: 60_000,
  receiptMs: 120_000,
  confirmations: 1n,
  finalDepth: 64n,
};

/** One process on this machine: it answers at once and never lags behind itself. */
export const DEVELOPMENT_PACE: Pace = { ...PUBLIC_PACE, pollMs: 100, firstRetryMs: 50, lagMs: 1000, confirmations: 0n };
