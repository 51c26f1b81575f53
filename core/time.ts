// A chain counts seconds, as big integers. The store and the timers count milliseconds.
export const HOUR = 3600n;
export const DAY = 24n * HOUR;
export const WEEK = 7n * DAY;
export const YEAR = 365n * DAY;

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** A block's time in UTC, as in `2030-01-31T12:00:00Z`. */
export const isoTime = (seconds: bigint | number) => new Date(Number(seconds) * 1000).toISOString().replace(".000", "");
