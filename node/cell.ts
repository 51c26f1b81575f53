import type { Logger } from "pino";
import type { Address, LocalAccount } from "viem";
import type { CellAccount } from "../core/cell/contracts.ts";
import type { Chain } from "../core/chain/chain.ts";
import type { Fetcher } from "../core/net/fetcher.ts";
import type { SkillExecutor } from "../core/sandbox/executor.ts";
import type { Sender } from "../core/sender/sender.ts";
import type { CellStore } from "../core/store/store.ts";
import type { Book } from "../core/world/book.ts";
import type { World } from "../core/world/world.ts";
import type { CellConfig } from "./config.ts";
import type { Follower } from "./follower/follower.ts";

export type Role = "operator" | "owner" | "guardian";

/** A born cell, opened: what capabilities, gates and watchers work on. */
export type Cell = {
  /** The cell's file, and its content with every path made absolute. */
  configPath: string;
  config: CellConfig;
  address: Address;
  account: CellAccount;
  book: Book;
  world: World;
  chain: Chain;
  store: CellStore;
  sender: Sender;
  follower: Follower;
  /** For any URL that a stranger chose. */
  fetcher: Fetcher;
  /** Its features' ways to run skills, by entry profile. */
  executors: ReadonlyMap<string, (cell: Cell) => SkillExecutor>;
  /** The keys that this process holds. A node holds the operator's at most. */
  keys: Partial<Record<Role, LocalAccount>>;
  /** Where its model's key and its MCP servers' secrets are looked up. */
  env: Record<string, string | undefined>;
  /** On a host, the one folder that its callers may name: the rest of the machine is not its owner's to lease. */
  workDir?: string;
  log: Logger;
  close(): Promise<void>;
};
