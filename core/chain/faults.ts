import { type Hex, isHex } from "viem";

/** What an RPC error means. Nodes agree on no codes, so this goes by return data and by their wording. */
export type Fault =
  { kind: "revert"; data: Hex; wording: string } | { kind: keyof typeof WORDINGS | "other"; wording: string };

// In order: the first that matches decides.
const WORDINGS = {
  /** The node has this very transaction. */
  known: /already known|known transaction|already imported|AlreadyKnown|already exists in|ALREADY_EXISTS/i,
  nonceUsed: /nonce too low|OldNonce|nonce has already been used/i,
  nonceGap: /nonce too high|nonce (is )?too (far|distant)|exceeds next nonce|nonce out of range|NonceGap/i,
  underpriced:
    /underpriced|fee ?too ?low|less than block base fee|too low for the next block|below (the )?(configured )?minimum|ReplacementNotAllowed/i,
  unfunded: /insufficient ?(funds|balance|sender balance)|enough funds|up-?front cost exceeds/i,
  /** No block will ever take the transaction as it is. */
  unacceptable:
    /intrinsic gas|requires at least \d+ gas|exceeds (the )?(block gas limit|transaction gas cap|configured cap)|gas limit too high|oversized data|max initcode size/i,
  missingState:
    /missing trie node|historical state .*(not |un)available|state .*(is not available|is pruned|unavailable)|no state available|old data not available/i,
  missingBlock:
    /header not found|unknown block|block .*not (be )?found|could not be found|invalid block tag|beyond current head|BlockOutOfRange|resource not found/i,
  rangeTooWide:
    /more than \d+ results|response (size exceeded|too large)|limited to a|range (is )?too (large|wide)|block range|at most \d+ blocks|number of requested blocks|exceeds limit of|ranges over|no backend is currently healthy/i,
  unsupported: /method .*(not (supported|found|available)|does not exist)|unsupported method/i,
};

const REVERTED =
  /execution reverted|VM execution error|VM Exception|Transaction reverted|out of gas|invalid opcode|gas required exceeds allowance/i;

type Layer = { message?: unknown; details?: unknown; data?: unknown; cause?: unknown };

/** An error and what it wraps: client libraries nest the node's answer under `cause`, and some nodes under `data`. */
function layersOf(error: unknown, depth = 0): Layer[] {
  if (typeof error !== "object" || error === null || depth > 8) return [];
  const layer: Layer = error;
  return [layer, ...layersOf(layer.cause, depth + 1), ...layersOf(layer.data, depth + 1)];
}

export function faultOf(error: unknown): Fault {
  const layers = layersOf(error);
  // viem's `message` repeats the URL and the request; its `details` is what the node said.
  const texts = layers.map(({ details, message }) => details ?? message).filter((text) => typeof text === "string");
  const wording = withoutUrls([...new Set(texts)].join(": ") || String(error));

  const notes = layers.map(({ data }) => data).filter((data) => typeof data === "string");
  // Nethermind writes its return data as "Reverted 0x..." or "revert: 0x...".
  const data = notes.map((note) => note.replace(/^revert(ed)?:? /i, "")).find((note) => isHex(note));
  if (data !== undefined && data !== "0x") return { kind: "revert", data, wording };

  // A contract chooses its revert string, so that must not be mistaken for one of the node's own complaints.
  const everything = [wording, ...notes].join(" ");
  const nodeFailed = WORDINGS.missingState.test(notes.join(" "));
  if (REVERTED.test(wording) && !nodeFailed) return { kind: "revert", data: "0x", wording };

  const kinds = Object.keys(WORDINGS) as (keyof typeof WORDINGS)[];
  return { kind: kinds.find((kind) => WORDINGS[kind].test(everything)) ?? "other", wording };
}

/** A provider's key sits in the user, path or query of its URL, so only the host may be shown. */
function withoutUrls(text: string): string {
  return text.replace(/\b(https?|wss?):\/\/[^\s"']+/gi, (url) => URL.parse(url)?.host ?? "the endpoint");
}
