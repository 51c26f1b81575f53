import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { ENDPOINT_FAILURE, EndpointError } from "../../core/chain/endpoints.ts";
import { FogaError } from "../../core/errors.ts";
import { OperationPending } from "../../core/sender/errors.ts";
import { StoreUnavailable } from "../../core/store/engine.ts";
import { shownLocation } from "../../core/store/location.ts";
import { Conflict } from "../../core/store/operations.ts";
import { sees } from "../caller.ts";
import type { Context } from "../capability.ts";
import { forNow, Refusal } from "../gate.ts";
import type { Refused } from "./answer.ts";

const PROGRAM_DIR = dirname(dirname(dirname(fileURLToPath(import.meta.url))));
/** A reason can quote the caller's input, and it is stored. */
const MAX_REASON_LENGTH = 2000;

/** Even an endpoint's host can name the operator's account with its provider, so others hear only this. */
const SILENT = "The chain does not answer.";
export const UNAVAILABLE = `${SILENT} Try again later.`;
export const STORE_UNAVAILABLE = "The node's database does not answer. Repeat the same request later.";

/** The refusal that an error comes to, as this caller may hear it. */
export function refusedFor(error: unknown, context: Context): Refused {
  const { gate, message, isPassing } = refusalOf(error, "input");
  const reason = forCaller(message, context).slice(0, MAX_REASON_LENGTH);
  return { ok: false, gate, reason, ...(isPassing && { passing: true }) };
}

/** What an error means for an attempt that was at `gate`. One that is not ours is a bug, and goes on up. */
export function refusalOf(error: unknown, gate: string): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof Conflict) return new Refusal("conflict", `${error.message} ${error.next}`);
  if (error instanceof OperationPending) {
    return new Refusal("pending", forNow(`${error.message} Repeat the request to go on waiting.`));
  }
  if (error instanceof EndpointError) return new Refusal("unavailable", forNow(`${error.message} Try again later.`));
  if (error instanceof StoreUnavailable) return new Refusal("unavailable", forNow(STORE_UNAVAILABLE));
  if (error instanceof FogaError) return new Refusal(gate, [error.message, error.next].filter(Boolean).join(" "));
  throw error;
}

/** Only the operator learns where things are on this machine, and which endpoint it uses. */
export function forCaller(
  text: string,
  { cell: { config, configPath }, caller }: Pick<Context, "cell" | "caller">,
): string {
  if (sees(caller, "operator")) return text;
  const { skills, store, world, runtime } = config;
  const places = [
    skills.dir,
    skills.inputDir,
    runtime.http.documentsDir,
    shownLocation(store),
    world,
    dirname(configPath),
    PROGRAM_DIR,
  ];
  const told = text.replace(ENDPOINT_FAILURE, SILENT);
  return places.reduce((hidden, place) => (place.length > 1 ? hidden.replaceAll(place, "…") : hidden), told);
}
