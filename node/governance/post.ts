import { type Json, stringify } from "../../core/formats/json.ts";
import { FetchFailed } from "../../core/net/errors.ts";
import { createFetcher, type Fetcher } from "../../core/net/fetcher.ts";
import type { Cell } from "../cell.ts";

const MAX_ANSWER_BYTES = 65_536;

const fetchers = new Map<string, Fetcher>();

/**
 * Posts to a URL from the cell's file, and gives the answer. Its host may be private, since the owner named it. The
 * operator signs the body (ERC-191), so that the receiver can tell it from a stranger's.
 */
export async function postToOwners({ keys }: Cell, url: string, document: Json, timeoutMs: number): Promise<string> {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
  const fetcher = fetchers.get(host) ?? createFetcher({ allow: [host] });
  fetchers.set(host, fetcher);

  const body = stringify(document);
  const signature = await keys.operator?.signMessage({ message: body });
  const response = await fetcher.within({ timeoutMs, maxBytes: MAX_ANSWER_BYTES })(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...(signature && { "foga-signature": signature }) },
    body,
    redirect: "error",
  });
  const answer = await response.text();
  if (response.ok) return answer;
  throw new FetchFailed(`${host} answered ${response.status}.`, { isPassing: true });
}
