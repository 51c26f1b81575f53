import { HOUR_MS } from "../time.ts";
import type { Database, Tables } from "./schema.ts";

type Ended = Pick<Tables["operations"], "cell" | "signer" | "updated_at" | "value" | "fees">;

/** Adds an ended operation to its hour's sum or, with -1, takes it out. SQL cannot add wei, so use a transaction. */
export async function addToSpent(within: Database, ended: Ended, sign: 1n | -1n): Promise<void> {
  const key = { cell: ended.cell, hour: Math.floor(ended.updated_at / HOUR_MS) * HOUR_MS, signer: ended.signer };
  const earlier = await within
    .deleteFrom("spent")
    .where((row) => row.and(key))
    .returning(["value", "fees"])
    .executeTakeFirst();
  const sum = (column: "value" | "fees") => String(BigInt(earlier?.[column] ?? 0) + sign * BigInt(ended[column]));
  await within
    .insertInto("spent")
    .values({ ...key, value: sum("value"), fees: sum("fees") })
    .execute();
}
