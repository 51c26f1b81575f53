import { optional } from "../options.ts";
import { modelOptions } from "./model-options.ts";

export const termOptions = [
  optional("check", "The shell line that must exit 0, instead of the repository's usual test command"),
  optional("protect", "Paths or globs that the worker may not change, with commas between, instead of the tests"),
  optional("authority", "The address whose signature completes the task, instead of yours"),
  optional("base", "The commit to start from (default: HEAD)"),
] as const;

export const limitOptions = [
  optional("maxTurns", "The most requests to the model (default: 60)"),
  optional("maxTokens", "The most tokens, read and written (default: 2000000)"),
  optional("maxSeconds", "The most working time (default: 3600)"),
  optional("maxRepairs", "The most further tries after a failed verification (default: 3)"),
] as const;

export const toolchainOption = optional("toolchain", "More folders that commands may read, with commas between");

export const verifierOptions = [
  optional("verifier", "The URL of a cell that runs the checks. It is sent the base commit's files"),
  optional("exclude", "Files and folders that it is not sent, with commas between"),
] as const;

export const workOptions = [
  ...modelOptions,
  ...verifierOptions,
  toolchainOption,
  optional("mcpConfig", "A file of MCP servers whose tools the worker may call"),
  optional("pauseAfterTurns", "Pause after this many turns, and exit 75"),
] as const;

/** The values of a list of options. */
export type Given<Options extends readonly { name: string }[]> = Partial<Record<Options[number]["name"], string>>;
