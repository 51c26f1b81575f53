import {
  type CallToolResult,
  Client,
  type FetchLike,
  type jsonSchemaValidator,
  StreamableHTTPClientTransport,
  type Tool,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { FogaError, messageOf } from "../errors.ts";
import type { Json } from "../formats/json.ts";
import { quote } from "../formats/quote.ts";
import { VERSION } from "../version.ts";
import type { McpServer } from "./config.ts";
import { launchOf } from "./program.ts";

type McpOptions = {
  /** For a URL that a stranger chose, give the guarded fetcher. */
  fetch?: FetchLike;
  /** Ends the connecting, and any call that is under way. */
  signal?: AbortSignal;
  /** For the connecting, and for each call. */
  timeoutMs?: number;
  /** The most that the server may send in one answer. */
  maxBytes?: number;
};

/** All of it is the server's word. `text` joins the blocks of text; images and the like are left out. */
export type ToolOutcome = { isError: boolean; text: string; structured?: Json };

export type McpSession = {
  tools(): Promise<Tool[]>;
  /** A tool's own failure is an outcome. Any other is an `McpError`. A cancelled call is cancelled at the server too. */
  call(tool: string, input: Record<string, Json | undefined>, signal?: AbortSignal): Promise<ToolOutcome>;
  /** Also ends the server's process, if it has one. */
  close(): Promise<void>;
};

/** The server could not be reached, or gave no usable answer. */
export class McpError extends FogaError {}

const CONFINED =
  "It runs in a sandbox. Check its command, and name any folder that it needs under its `read` or `write`.";

/** A server that ignores the probe for the newer revision is taken for an older one after this long. */
const STDIO_PROBE_MS = 5000;
/** Shorter words of a setting, such as `Bearer` or `1`, are no secrets. */
const SECRET_LENGTH = 8;

/** A server's schemas may hold a pattern that never ends, so they are not run on this thread. */
const UNCHECKED: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

/**
 * Connects to a server of either era. A program gets its own `env` and the few variables that it needs to start, and
 * none of this process's others. This module is slow to load, so import it when it is first needed.
 *
 * @example
 * const session = await connectMcp(await configuredServer("mcp.json", "weather"));
 * const { text } = await session.call("forecast", { city: "Oslo" }).finally(session.close);
 */
export async function connectMcp(server: McpServer, options: McpOptions = {}): Promise<McpSession> {
  const { timeoutMs: timeout = 60_000, maxBytes = 4 * 2 ** 20 } = options;
  const flood = new AbortController();
  const hide = concealer(server);
  const client = new Client(
    { name: "foga", version: VERSION },
    {
      jsonSchemaValidator: UNCHECKED,
      versionNegotiation: { mode: "auto", probe: "command" in server ? { timeoutMs: STDIO_PROBE_MS } : {} },
    },
  );
  client.onerror = ({ message }) => {
    if (/exceeded maximum size/.test(message)) flood.abort();
  };

  async function asking<T>(ask: (limits: { signal: AbortSignal; timeout: number }) => Promise<T>, own?: AbortSignal) {
    const signal = AbortSignal.any([flood.signal, options.signal, own].filter((each) => each !== undefined));
    try {
      signal.throwIfAborted();
      return await ask({ signal, timeout });
    } catch (error) {
      const subject = `The MCP server ${quote(server.name)}`;
      if (flood.signal.aborted) throw new McpError(`${subject} sent more than ${maxBytes} bytes at once.`);
      signal.throwIfAborted();
      throw new McpError(`${subject} failed: ${quote(hide(messageOf(error)))}.`);
    }
  }

  const { transport, release } = await transportTo(server, bounded(options.fetch ?? fetch, maxBytes, flood), maxBytes);
  const close = () => client.close().finally(release);
  await asking((limits) => client.connect(transport, limits)).catch(async (error) => {
    await transport.close().finally(release);
    if (!(error instanceof McpError) || "url" in server || server.sandbox === false) throw error;
    throw new McpError(error.message, { next: CONFINED, cause: error });
  });

  return {
    tools: async () => (await asking((limits) => client.listTools(undefined, limits))).tools,
    async call(name, input, signal) {
      return outcomeOf(await asking((limits) => client.callTool({ name, arguments: input }, limits), signal), hide);
    },
    close,
  };
}

async function transportTo(server: McpServer, fetch: FetchLike, maxBufferSize: number) {
  if ("url" in server) {
    const options = { requestInit: { headers: server.headers }, fetch };
    return { transport: new StreamableHTTPClientTransport(new URL(server.url), options), release: undefined };
  }
  const { close, ...launch } = await launchOf(server);
  return { transport: new StdioClientTransport({ ...launch, stderr: "ignore", maxBufferSize }), release: close };
}

function outcomeOf({ isError = false, content, structuredContent }: CallToolResult, hide: (text: string) => string) {
  const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  return { isError, text: isError ? hide(text) : text, structured: structuredContent as Json | undefined };
}

/** A server that refuses a credential often quotes it. */
function concealer(server: McpServer): (text: string) => string {
  const settings = "command" in server ? Object.values(server.env ?? {}) : Object.values(server.headers ?? {});
  const secrets = [...("url" in server ? [server.url] : []), ...settings.flatMap((value) => value.split(/\s+/))];
  return (text) =>
    secrets
      .filter(({ length }) => length >= SECRET_LENGTH)
      .reduce((hidden, secret) => hidden.replaceAll(secret, "[hidden]"), text);
}

/** Counts a body as it arrives, since an answer may be a stream without a length. */
const bounded =
  (send: FetchLike, maxBytes: number, flood: AbortController): FetchLike =>
  async (url, init) => {
    const response = await send(url, init);
    let length = 0;
    const counting = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        length += chunk.length;
        if (length <= maxBytes) return stream.enqueue(chunk);
        flood.abort();
        stream.error(flood.signal.reason);
      },
    });
    return response.body ? new Response(response.body.pipeThrough(counting), response) : response;
  };
