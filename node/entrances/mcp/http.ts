import { type AuthInfo, createMcpHandler, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Mount } from "../http/mount.ts";
import { mcpServers, type Visit } from "./server.ts";

/** The SDK passes this from a request to its server. The token is empty, since the credential never comes this far. */
type Vouched = AuthInfo & { visit: Visit };

/** The oldest revisions allow batches, and the rate limit counts a batch as one request. */
const MAX_BATCH = 10;

/** Streamable HTTP without sessions, for clients of either era. */
export function mcpMount(catalog: Catalog): Mount {
  const serverFor = mcpServers(catalog);
  // No list ever changes, so a subscription would only hold a connection open.
  const handler = createMcpHandler(({ authInfo }) => serverFor((authInfo as Vouched).visit), { maxSubscriptions: 0 });

  return {
    entrance: "mcp",
    close: handler.close,

    async handle(request, { body, ...visit }) {
      if (Array.isArray(body) && body.length > MAX_BATCH) {
        const error = {
          code: ProtocolErrorCode.InvalidRequest,
          message: `A batch holds ${MAX_BATCH} messages at most.`,
        };
        return Response.json({ jsonrpc: "2.0", id: null, error }, { status: 400 });
      }
      const authInfo: Vouched = { token: "", clientId: visit.caller.id, scopes: [], visit };
      return handler.fetch(request, { authInfo, parsedBody: body });
    },
  };
}
