import { type Hex, parseEventLogs } from "viem";
import { min } from "../../../core/amounts.ts";
import type { Change, Projection } from "../../../node/follower/projection.ts";
import { type PeerTables, peersOf } from "../tables.ts";

/** Null for the end of an assertion. */
type Asserted = PeerTables["peer_standings"] | null;

const NEVER = BigInt(Number.MAX_SAFE_INTEGER);

export const standings: Projection<Asserted> = {
  name: "standing",
  contracts: ({ addresses, standing }) => ("8419/KYARegistry" in addresses ? [standing.registry.address] : []),

  changesOf: async (logs, { standing }) =>
    parseEventLogs({ abi: standing.registry.abi, eventName: ["Asserted", "Revoked", "Superseded"], logs }).map(
      ({ eventName, args, blockNumber: block }): Change<Asserted> => {
        if (eventName === "Revoked") return { subject: args.assertionId, block, detail: null };
        if (eventName === "Superseded") return { subject: args.previousAssertionId, block, detail: null };

        const { assertionId: id, subjectKey, schemeId, issuer, level, expiresAt } = args;
        const expires_at = Number(min(expiresAt || NEVER, NEVER));
        return {
          subject: id,
          block,
          detail: { id, subject_key: subjectKey, scheme: schemeId, issuer, level, expires_at },
        };
      },
    ),

  async apply(db, changes) {
    for (const { subject, detail } of changes) {
      await (detail
        ? peersOf(db).insertInto("peer_standings").values(detail).execute()
        : standings.forget(db, subject));
    }
  },

  async forget(db, subject) {
    await peersOf(db)
      .deleteFrom("peer_standings")
      .where("id", "=", subject as Hex)
      .execute();
  },
};
