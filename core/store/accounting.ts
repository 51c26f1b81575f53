import type { Address } from "viem";
import { max, sum } from "../amounts.ts";
import { HOUR_MS } from "../time.ts";
import { decode } from "./encoding.ts";
import { type Jobs, OPEN_JOB, type Reserve } from "./jobs.ts";
import { OPEN_OPERATION } from "./operations.ts";
import type { Database } from "./schema.ts";

type Cost = { value: bigint; fees: bigint };

/**
 * `value` is the ether that operations confirmed in the period moved out of the cell, and `fees` what everything mined
 * in it cost, reverted attempts included. `reserved` is what unfinished work may still spend, whenever it began.
 */
type Spending = Cost & { reserved: Cost };

const total = (rows: readonly { value: string; fees: string }[] = []): Cost => ({
  value: sum(rows.map(({ value }) => BigInt(value))),
  fees: sum(rows.map(({ fees }) => BigInt(fees))),
});

/** A budget asks this on every act, so it decodes no operation, and takes whole hours from their sums. */
export function spendingOf(db: Database, cell: string, jobs: Jobs) {
  const openJobs = db.selectFrom("jobs").select("id").where("cell", "=", cell).where("status", "in", OPEN_JOB);

  /** What the signers in `apartFrom` sent is left out. */
  return async (from: Date, to: Date, apartFrom: readonly Address[] = []): Promise<Spending> => {
    let costs = db.selectFrom("operations").select(["value", "fees"]).where("cell", "=", cell);
    let hours = db.selectFrom("spent").select(["value", "fees"]).where("cell", "=", cell);
    for (const signer of apartFrom) {
      costs = costs.where("signer", "!=", signer.toLowerCase());
      hours = hours.where("signer", "!=", signer.toLowerCase());
    }

    const reserves = await jobs.reserves();
    const taken = Map.groupBy(await costs.select("job").where("job", "in", openJobs).execute(), ({ job }) => job);
    const reserved = total(await costs.where("status", "in", OPEN_OPERATION).execute());
    // An operation takes over part of its job's reserve, so each job adds only what is left of it.
    for (const { id, value, fees } of reserves) {
      const share = total(taken.get(id));
      reserved.value += max(0n, value - share.value);
      reserved.fees += max(0n, fees - share.fees);
    }

    const ended = costs.where("status", "not in", OPEN_OPERATION);
    const endedIn = (since: number, until: number) =>
      ended.where("updated_at", ">=", since).where("updated_at", "<", until);
    const [start, end] = [from.getTime(), to.getTime()];
    const firstHour = Math.min(Math.ceil(start / HOUR_MS) * HOUR_MS, end);
    const lastHour = Math.max(Math.floor(end / HOUR_MS) * HOUR_MS, firstHour);
    const inPeriod = hours
      .where("hour", ">=", firstHour)
      .where("hour", "<", lastHour)
      .unionAll(endedIn(start, firstHour))
      .unionAll(endedIn(lastHour, end));
    return { ...total(await inPeriod.execute()), reserved };
  };
}

/** Of one token: what open jobs hold, and what ended jobs paid since `from`. A job pays all that it held, or nothing. */
export function tokenSpendingOf(db: Database, cell: string) {
  const jobs = db.selectFrom("jobs").select("reserve").where("cell", "=", cell);
  const confirmed = db
    .selectFrom("operations")
    .select("job")
    .where("cell", "=", cell)
    .where("status", "=", "confirmed");

  return async (token: Address, from: Date): Promise<{ spent: bigint; reserved: bigint }> => {
    const totalOf = async (query: typeof jobs) => {
      const held = (await query.execute()).flatMap(({ reserve }) =>
        Object.entries(decode<Reserve>(reserve).tokens ?? {}),
      );
      return sum(held.filter(([address]) => address.toLowerCase() === token.toLowerCase()).map(([, amount]) => amount));
    };
    const paid = jobs.where("id", "in", confirmed.where("updated_at", ">=", from.getTime()));
    return {
      spent: await totalOf(paid.where("status", "not in", OPEN_JOB)),
      reserved: await totalOf(jobs.where("status", "in", OPEN_JOB)),
    };
  };
}
