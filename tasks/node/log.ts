import { destination, pino, stdTimeFunctions } from "pino";

/** A node's log: JSON lines on stderr or in a file, written at once so that none is lost at a stop. */
export const createLog = (file?: string) =>
  pino(
    { base: undefined, timestamp: stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    destination({ dest: file ?? process.stderr.fd, sync: true }),
  );
