import type { Claims } from "./claims.ts";
import type { Database } from "./schema.ts";

/** What a store needs of a database. */
export type Engine = {
  /** The database as one party writes to it. That party's writes and transactions happen one at a time. */
  databaseOf(party: string): Database;
  claims: Claims;
  close(): Promise<void>;
};

/**
 * The store could not be reached, so a write may or may not have happened, as after a crash. It is no `FogaError`,
 * because one of those is a verdict on the work that met it.
 */
export class StoreUnavailable extends Error {
  override name = "StoreUnavailable";
  readonly reason: string;
  readonly next = "Run this again when it is back. Nothing will be done twice.";

  constructor(reason: string) {
    super(`The store's database is unavailable (${reason}).`);
    this.reason = reason;
  }
}
