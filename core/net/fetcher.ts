import type { Reach } from "./dispatcher.ts";
import { FetchFailed } from "./errors.ts";

/** For a whole exchange, with its redirects and its body. Bytes are counted after decompression. */
export type FetchLimits = { timeoutMs: number; maxBytes: number };

export const FETCH_LIMITS: FetchLimits = { timeoutMs: 30_000, maxBytes: 16 * 2 ** 20 };

export type Fetcher = ReturnType<typeof createFetcher>;

/**
 * The one way to a URL that a stranger chose.
 *
 * @example
 * const bytes = await createFetcher().bytes("https://cell.example/content/0x...", { maxBytes: 65_536 });
 */
export function createFetcher(reach: Reach = {}) {
  let dispatcher: Promise<unknown> | undefined;

  function within(limits: Partial<FetchLimits> = {}): typeof fetch {
    const { timeoutMs = FETCH_LIMITS.timeoutMs, maxBytes = FETCH_LIMITS.maxBytes } = limits;

    return async (input, init) => {
      const host = hostOf(input);
      dispatcher ??= import("./dispatcher.ts").then(({ guardedDispatcher }) => guardedDispatcher(reach));
      const guarded = { ...init, dispatcher: await dispatcher } as RequestInit;

      const given = init?.signal ?? (input instanceof Request ? input.signal : undefined);
      const deadline = AbortSignal.timeout(timeoutMs);
      const fail = (error: Error & { cause?: NodeJS.ErrnoException }): never => {
        const { cause } = error;
        if (given?.aborted) throw error;
        if (cause instanceof FetchFailed) throw cause;
        const why = deadline.aborted ? `it took over ${timeoutMs} ms` : (cause?.code ?? cause?.message ?? error.name);
        throw new FetchFailed(`The request to ${host} failed (${why}).`, { isPassing: true, cause });
      };

      const signal = given ? AbortSignal.any([given, deadline]) : deadline;
      return bounded(await fetch(input, { ...guarded, signal }).catch(fail), { host, maxBytes, fail });
    };
  }

  return {
    /** A `fetch` with the usual limits, for libraries that take one. */
    fetch: within(),
    /** A `fetch` with other limits. */
    within,

    /** The body of a successful GET. */
    async bytes(url: string, limits?: Partial<FetchLimits>): Promise<Uint8Array> {
      const response = await within(limits)(url);
      if (response.ok) return response.bytes();

      await response.body?.cancel();
      const { status } = response;
      throw new FetchFailed(`${hostOf(url)} answered ${status}.`, { isPassing: status === 429 || status >= 500 });
    },
  };
}

function hostOf(input: string | URL | Request): string {
  const url = URL.parse(input instanceof Request ? input.url : String(input));
  if (url && /^https?:$/.test(url.protocol) && url.username === "" && url.password === "") return url.host;
  throw new FetchFailed("Only an http or https URL, without a user or a password, is fetched.", { isPassing: false });
}

function bounded(
  response: Response,
  { host, maxBytes, fail }: { host: string; maxBytes: number; fail(error: Error): never },
): Response {
  const source = response.body?.getReader();
  if (source === undefined) return response;

  let size = 0;
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      const { done, value } = await source.read().catch(fail);
      if (done) return stream.close();

      size += value.length;
      if (size <= maxBytes) return stream.enqueue(value);
      await source.cancel();
      throw new FetchFailed(`The answer of ${host} is over ${maxBytes} bytes.`, { isPassing: false });
    },
    cancel: (reason) => source.cancel(reason),
  });
  const { url, redirected } = response;
  return Object.defineProperties(new Response(body, response), {
    url: { value: url },
    redirected: { value: redirected },
  });
}
