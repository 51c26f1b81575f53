import { type Json, stringify } from "../../core/formats/json.ts";
import { FetchFailed } from "../../core/net/errors.ts";
import { createFetcher, type Fetcher } from "../../core/net/fetcher.ts";

const MAX_ANSWER_BYTES = 65_536;

const fetchers = new Map<string, Fetcher>();

/** Posts to a URL from the cell's file, and gives the answer. Its host may be private, since the owner named it. */
export async function postToOwners(url: string, document: Json, timeoutMs: number): Promise<string> {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
  const fetcher = fetchers.get(host) ?? createFetcher({ allow: [host] });
  fetchers.set(host, fetcher);

  const response = await fetcher.within({ timeoutMs, maxBytes: MAX_ANSWER_BYTES })(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: stringify(document),
    redirect: "error",
  });
  const answer = await response.text();
  if (response.ok) return answer;
  throw new FetchFailed(`${host} answered ${response.status}.`, { isPassing: true });
}
