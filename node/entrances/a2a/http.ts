import { A2A_VERSION_HEADER } from "@a2a-js/sdk";
import { isLegacyJsonRpcMethod } from "@a2a-js/sdk/compat/v0_3";
import { LegacyJsonRpcTransportHandler } from "@a2a-js/sdk/compat/v0_3/server";
import { A2A_ERROR_CODE, toJsonRpcError, VersionNotSupportedError } from "@a2a-js/sdk/errors";
import { JsonRpcTransportHandler, ServerCallContext } from "@a2a-js/sdk/server";
import { z } from "zod";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Mount } from "../http/mount.ts";
import { methodsFor } from "./methods.ts";
import { tasksOf } from "./store.ts";
import { INTERNAL_ERROR } from "./task.ts";
import { createTenderWorker, type TenderWorker } from "./tender.ts";

const TRANSPORTS = new Map<string, typeof JsonRpcTransportHandler | typeof LegacyJsonRpcTransportHandler>([
  ["1.0", JsonRpcTransportHandler],
  ["0.3", LegacyJsonRpcTransportHandler],
]);

const envelope = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string(), z.int()]).nullable().default(null),
  method: z.string().min(1),
  params: z.unknown().default({}),
});

/** The SDK calls it an internal error when its own decoder trips over the parameters, as on a part that is null. */
const undecodable = z.object({
  error: z.object({
    code: z.literal(A2A_ERROR_CODE.INTERNAL_ERROR),
    message: z.string().refine((message) => message !== INTERNAL_ERROR),
  }),
});

const NOT_A_REQUEST = { code: A2A_ERROR_CODE.INVALID_REQUEST, message: "POST one JSON-RPC 2.0 request." };
const MALFORMED = { code: A2A_ERROR_CODE.INVALID_PARAMS, message: "The parameters do not have this method's shape." };
const NO_SUCH_VERSION = toJsonRpcError(
  new VersionNotSupportedError(`This cell serves A2A 1.0 and 0.3. Name yours in the ${A2A_VERSION_HEADER} header.`),
);

const failure = (id: string | number | null, error: object, init?: ResponseInit) =>
  Response.json({ jsonrpc: "2.0", id, error }, init);

/** A2A over JSON-RPC, answered in the caller's version. Call `resume` once it is served. */
export function a2aMount(catalog: Catalog): Mount & Pick<TenderWorker, "resume"> {
  const tasks = tasksOf(catalog.cell.store);
  const worker = createTenderWorker(catalog, tasks);

  return {
    entrance: "a2a",
    resume: worker.resume,
    close: worker.stop,

    async handle(request, { caller, body }) {
      if (request.method !== "POST") return failure(null, NOT_A_REQUEST, { status: 405, headers: { allow: "POST" } });
      const { data: call } = envelope.safeParse(body);
      if (call === undefined) return failure(null, NOT_A_REQUEST);

      const Transport = TRANSPORTS.get(versionOf(request, call.method));
      if (Transport === undefined) return failure(call.id, NO_SUCH_VERSION);

      const methods = methodsFor({ catalog, tasks, worker, caller });
      const answer = await new Transport(methods).handle(call, new ServerCallContext());
      return undecodable.safeParse(answer).success ? failure(call.id, MALFORMED) : Response.json(answer);
    },
  };
}

/** Clients of 0.3 name no version, but their methods give them away. A patch number changes nothing. */
function versionOf({ headers, url }: Request, method: string): string {
  const named = headers.get(A2A_VERSION_HEADER) || new URL(url).searchParams.get(A2A_VERSION_HEADER);
  if (named) return named.split(".", 2).join(".");
  return isLegacyJsonRpcMethod(method) ? "0.3" : "";
}
