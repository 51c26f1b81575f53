import { atomically, type CellStore } from "../../core/store/store.ts";
import { type Envelope, unixNow } from "./envelope.ts";
import { badCredential, Rejection } from "./rejection.ts";
import { accessTables } from "./tables.ts";
import { expired, MAX_CLOCK_LEAD_SECONDS } from "./verification.ts";

/** To forget a live nonce would allow a replay, so past this many, strangers wait. Granted signers never do. */
export const MAX_STRANGER_NONCES = 5000;

/** A request that is dated up to this Unix second may have been used without this store knowing. */
const FORGOTTEN = "nonces.forgottenThrough";

/** For a store that has lost some: no request that can have been accepted until now is accepted again. */
export const forgetNonces = ({ facts }: CellStore) => facts.set(FORGOTTEN, unixNow() + MAX_CLOCK_LEAD_SECONDS);

/** Uses up a signed request. Its nonce is kept for as long as the signature would be accepted. */
export function consumeNonce(
  store: CellStore,
  { signer, nonce, issuedAt, expiresAt }: Pick<Envelope, "signer" | "nonce" | "issuedAt" | "expiresAt">,
  holder: "granted" | "stranger",
): Promise<void> {
  return atomically(store, async (within) => {
    const db = accessTables(within);
    const cell = within.name;

    // The chain may have been slow to answer, and the nonce of a signature that expired meanwhile is about to go.
    const now = unixNow();
    if (expiresAt < now) throw expired();
    if (issuedAt <= ((await within.facts.get<number>(FORGOTTEN)) ?? 0)) {
      throw badCredential("This cell was just restored, and cannot tell if this was used. Sign again in a minute.");
    }
    await db.deleteFrom("nonces").where("cell", "=", cell).where("expires_at", "<", now).execute();

    const { numInsertedOrUpdatedRows } = await db
      .insertInto("nonces")
      .values({ cell, signer, nonce, holder, expires_at: expiresAt })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    if (!numInsertedOrUpdatedRows) throw badCredential("This signed request was already used. Sign it again.");
    if (holder === "granted") return;

    const { kept } = await db
      .selectFrom("nonces")
      .select(({ fn }) => fn.countAll<number>().as("kept"))
      .where((row) => row.and({ cell, holder }))
      .executeTakeFirstOrThrow();
    if (kept <= MAX_STRANGER_NONCES) return;
    throw new Rejection(429, "Signers without a grant have sent too many requests. Sign a session, or try later.", {
      "retry-after": "60",
    });
  });
}
