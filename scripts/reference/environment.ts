import { keyVariable } from "../../node/keys/sources.ts";
import { code, table } from "./markdown.ts";
import { foundIn, requireExplained } from "./sources.ts";

const ROLES = ["operator", "owner", "guardian"] as const;
const KEYS = ROLES.map(keyVariable);
const KEY_FILES = KEYS.map((variable) => `${variable}_FILE`);

const VARIABLES: [names: string[], meaning: string][] = [
  [["FOGA_HOME"], "The folder of wallets, cells and the quickstart. By default `~/.foga`"],
  [["FOGA_CACHE_DIR"], "The folder of what can be made again. By default `foga` in `XDG_CACHE_HOME`, or in `~/.cache`"],
  [["FOGA_ZK_DIR"], "The folder of your own [proving keys](zero-knowledge.md#keys). By default `zk` in `FOGA_HOME`"],
  [KEYS, "That role's [private key](cells.md#keys). A node refuses to start beside any but the operator's"],
  [KEY_FILES, "A file with mode 0600 that holds that key, as hexadecimal digits or encrypted"],
  [["FOGA_PASSPHRASE"], "Opens the owner's and the guardian's encrypted keys, in place of a prompt"],
  [["FOGA_RPC_URL"], "The endpoint of `--network rpc`, and of any testnet that has no variable of its own"],
  [
    ["SEPOLIA_RPC_URL", "BASE_SEPOLIA_RPC_URL", "OPTIMISM_SEPOLIA_RPC_URL", "ARBITRUM_SEPOLIA_RPC_URL"],
    "The endpoint of that [testnet](public-chains.md#networks)",
  ],
  [["FOGA_FORK_URL"], "The chain that `--network fork` [copies](public-chains.md#forks)"],
  [["FOGA_DEPLOYER_PK"], "The key that deploys a world, on a network with no account of its own"],
  [["FOGA_MNEMONIC", "FOGA_MNEMONIC_FILE"], "The phrase of the genesis's [twelve keys](genesis.md#keys)"],
  [["FOGA_KEY_"], "With a role after it, as in `FOGA_KEY_OWNER_A`, replaces one of those keys"],
  [["FOGA_FEE_FLOOR_GWEI"], "The least price that a [public genesis](public-chains.md#ether) offers for gas"],
  [["FOGA_FUNDER_KEY"], "The key that pays for [Loop D](loop-d.md) on a public chain"],
  [["FOGA_HOST_TOKEN"], "The bearer token for a [host's](hosting.md#health) health and metrics"],
  [["PGPASSWORD"], "The password of a [PostgreSQL store](store.md#postgresql)"],
  [["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"], "The key and the server of the [model](runner.md#models) `anthropic`"],
  [["OPENAI_API_KEY", "OPENAI_BASE_URL"], "The same for `openai-compatible`"],
];

const VARIABLE = /\b(?<name>FOGA_[A-Z_]+|PGPASSWORD|[A-Z_]+_(?:RPC|BASE)_URL|(?:ANTHROPIC|OPENAI)_API_KEY)\b/g;

export function environmentSection(): string[] {
  const named = foundIn(["agent", "bin", "core", "features", "node", "tasks"], VARIABLE).map(({ name }) => name);
  const explained = VARIABLES.flatMap(([names]) => names);
  requireExplained("environment variables", [...named, ...KEYS, ...KEY_FILES], explained);

  const rows = VARIABLES.map(([names, meaning]) => [names.map(code).join(", "), meaning]);
  return ["## Environment", table(["Variable", "Meaning"], rows)];
}
