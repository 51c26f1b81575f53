const MiB = 2 ** 20;

/** What one run may use. */
export const RUN_LIMITS = {
  memoryBytes: 512 * MiB,
  stackBytes: MiB / 2,
  answerBytes: MiB,
  /** A file of the input, and the input itself. */
  inputBytes: 8 * MiB,
  /** All that a skill sends at one time, and all that it is sent in reply. */
  messageBytes: 16 * MiB,
  replyBytes: 64 * MiB,
  hostCalls: 10_000,
  logsPerScan: 100_000,
  httpRequests: 100,
  /** Checking one input or one answer against its schema. */
  schemaMs: 10_000,
};

export const inMiB = (bytes: number) => `${bytes / MiB} MiB`;
