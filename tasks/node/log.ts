import { destination, pino, stdTimeFunctions } from "pino";

/** A node's log: JSON lines on stderr, written at once so that none is lost at a stop. */
export const createLog = () =>
  pino(
    { base: undefined, timestamp: stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    destination({ dest: process.stderr.fd, sync: true }),
  );
