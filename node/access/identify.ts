import type { Caller } from "../caller.ts";
import type { Cell } from "../cell.ts";
import { decodeEnvelope, SIGNATURE_SCHEME } from "./envelope.ts";
import { grantOf } from "./grants.ts";
import { apiKeys } from "./keys.ts";
import { consumeNonce } from "./nonces.ts";
import { badCredential, Rejection } from "./rejection.ts";
import { type Arrival, verifyEnvelope } from "./verification.ts";

/** A caller at any entrance. Its id begins with its kind, so no key's name can pass for a signer or a watcher. */
export type Identity = Omit<Caller, "entrance"> & { via: "anonymous" | "key" | "signature" };

const PUBLIC: Identity = { id: "anonymous", level: "build", visibility: "public", isAnonymous: true, via: "anonymous" };

/** Tells who is calling from an `Authorization` header. A bad credential is refused, and never taken for none. */
export function createIdentifier(cell: Cell) {
  const keys = apiKeys(cell.store);

  async function byKey(key: string): Promise<Identity> {
    const entry = await keys.verify(key);
    if (entry === undefined) throw badCredential("This API key is unknown or revoked.");
    return { ...entry, id: `key:${entry.id}`, via: "key" };
  }

  return async (authorization: string | undefined, arrival: Arrival): Promise<Identity> => {
    if (authorization === undefined) return PUBLIC;

    const [, scheme = "", credential = ""] = /^(\S+) +(\S+)$/.exec(authorization) ?? [];
    if (scheme.toUpperCase() === "BEARER") return byKey(credential);
    if (scheme.toUpperCase() === SIGNATURE_SCHEME) return bySignature(cell, credential, arrival);
    throw badCredential(`Authorization must be "Bearer <key>" or "${SIGNATURE_SCHEME} <envelope>".`);
  };
}

async function bySignature(cell: Cell, credential: string, arrival: Arrival): Promise<Identity> {
  const envelope = decodeEnvelope(credential);
  await verifyEnvelope(cell, envelope, arrival);

  const granted = await grantOf(cell, envelope);
  const { level, visibility } = granted ?? defaultGrant(cell);
  if (envelope.request) await consumeNonce(cell.store, envelope, granted ? "granted" : "stranger");

  const mayAct = envelope.request !== undefined || !cell.config.access.signers.actsNeedRequestBinding;
  return {
    id: `signer:${envelope.signer}`,
    level: level === "act" && !mayAct ? "build" : level,
    visibility,
    isAnonymous: granted === undefined,
    via: "signature",
  };
}

function defaultGrant({ config }: Cell) {
  const level = config.access.signers.default;
  if (level === "none") throw new Rejection(403, "The signature is valid, but this cell grants its signer nothing.");
  return { level, visibility: "caller" } as const;
}
