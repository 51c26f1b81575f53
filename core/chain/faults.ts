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

const MAX_WORDING = 400;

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
  const messages = layers.map(({ details, message }) => details ?? message).filter(isText);
  const notes = layers.map(({ data }) => data).filter(isText);
  const wording = withoutUrls(messages.at(-1) ?? String(error))
    .replace(/\s+/g, " ")
    .slice(0, MAX_WORDING);

  // Return data decides first, because a contract's revert string may imitate any of the node's own complaints.
  // Nethermind puts a word before it.
  const data = notes.map((note) => note.replace(/^revert(ed)?:? /i, "")).find((note) => isHex(note));
  if (data !== undefined && data !== "0x") return { kind: "revert", data, wording };

  // Nethermind also says "VM execution error" of its own failures, and explains them in a note.
  if (REVERTED.test(messages.join(" ")) && kindOf(notes) === "other") return { kind: "revert", data: "0x", wording };
  return { kind: kindOf([...messages, ...notes]), wording };
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

function kindOf(texts: string[]) {
  const kinds = Object.keys(WORDINGS) as (keyof typeof WORDINGS)[];
  return kinds.find((kind) => texts.some((text) => WORDINGS[kind].test(text.slice(0, MAX_WORDING)))) ?? "other";
}

/** A provider's key sits in the user, path or query of its URL, so only the host may be shown. */
function withoutUrls(text: string): string {
  return text.replace(/\b(https?|wss?):\/\/[^\s"']+/gi, (url) => URL.parse(url)?.host ?? "the endpoint");
}
