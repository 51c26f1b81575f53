import { FogaError } from "../../core/errors.ts";
import type { Json } from "../../core/formats/json.ts";

export const PROVIDERS = ["stub", "anthropic", "openai-compatible"] as const;

export type Provider = (typeof PROVIDERS)[number];

export type Text = { type: "text"; text: string };
/** The name and the input are whatever the model wrote, so neither need fit a tool. */
export type ToolUse = { type: "tool-use"; id: string; name: string; input: unknown };
export type ToolResult = { type: "tool-result"; id: string; name: string; output: Json; isError: boolean };

export type Message =
  | { role: "user"; blocks: Text[] }
  | { role: "assistant"; blocks: Reply["blocks"] }
  | { role: "tool"; blocks: ToolResult[] };

export type Tool = { name: string; description: string; inputSchema: object };

export type Prompt = { system: string; tools: readonly Tool[]; messages: readonly Message[] };

/** `tokens` are those read and those written, together. */
export type Reply = { blocks: (Text | ToolUse)[]; tokens: number };

export type Model = {
  provider: Provider;
  name: string;
  /** It costs nothing and takes no orders from what it reads, so it needs no limits of its own. */
  isRuleTable: boolean;
  /** Gives a whole reply, or throws a `ModelFailure`. */
  respond(prompt: Prompt, signal: AbortSignal): Promise<Reply>;
};

/** No usable reply came. The message holds no key. `tokens` were billed all the same. */
export class ModelFailure extends FogaError {
  readonly tokens: number;

  constructor(cause: string, tokens = 0) {
    super(cause);
    this.tokens = tokens;
  }
}
