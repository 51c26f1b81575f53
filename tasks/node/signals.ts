const SIGNALS = ["SIGTERM", "SIGINT"] as const;
/** Inside the ten seconds that a container is given. */
const GRACE_MS = 8000;

/**
 * Resolves at the first SIGTERM or SIGINT. The process then has a few seconds to finish what it has begun; a job that
 * needs longer is in the store, and the next start takes it up.
 */
export function untilStopped(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    // The handlers stay: npm passes a terminal's Ctrl-C on, so one stop can arrive as two signals.
    for (const signal of SIGNALS) {
      process.on(signal, () => {
        setTimeout(() => process.exit(), GRACE_MS).unref();
        resolve(signal);
      });
    }
  });
}
