import { sql } from "kysely";
import { type Database, isPostgres } from "./schema.ts";

/**
 * A transaction whose commit does not wait for the disk, for rows that can be read from the chain again. It is still
 * atomic, and the next ordinary commit flushes it too, so nothing that was built on it can outlast it.
 */
export function unflushed<T>(db: Database, work: (within: Database) => Promise<T>): Promise<T> {
  if (isPostgres(db)) return db.transaction().execute(work);
  return db.connection().execute(async (connection) => {
    await sql`pragma synchronous = normal`.execute(connection);
    try {
      return await connection.transaction().execute(work);
    } finally {
      await sql`pragma synchronous = full`.execute(connection);
    }
  });
}
