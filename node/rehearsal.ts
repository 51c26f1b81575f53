import { existsSync } from "node:fs";
import { cp, mkdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Chain } from "../core/chain/chain.ts";
import { copyStoreForFork } from "../core/store/copy.ts";
import { mayExist, pathOf } from "../core/store/location.ts";
import type { Migrations } from "../core/store/schema.ts";
import type { Book } from "../core/world/book.ts";
import { asForked, forkFolderOf } from "../core/world/fork.ts";
import type { CellConfig } from "./config.ts";
import { loadConfig } from "./config-file.ts";

/** A cell's file, what it says, and the world that it names. */
type Residence = { configPath: string; config: CellConfig; book: Book };

/**
 * On a fork of its chain, a cell lives on copies of all that a node writes: its store, documents and skills, and its
 * file's `identity`. They are made once for each run of the fork. The rest of its settings are still its own file's.
 */
export async function rehearsedOn(
  chain: Chain,
  real: Residence,
  more: Migrations,
): Promise<Residence & { copies?: string }> {
  const { fork } = chain;
  if (fork === undefined || fork.chainId !== real.book.chainId) return real;

  const book = asForked(real.book, chain);
  const own = real.config.sharesStore ? `${real.config.name}-${real.config.identity.owner}` : "";
  const beside = pathOf(real.config.store, real.configPath);
  const copies = join(dirname(beside), forkFolderOf(chain), basename(beside), own);
  const configPath = join(copies, basename(real.configPath));
  const [store, documentsDir, dir] = [join(copies, "store.sqlite"), join(copies, "documents"), join(copies, "skills")];
  const { runtime, skills } = real.config;

  if (!existsSync(configPath)) {
    await mkdir(copies, { recursive: true, mode: 0o700 });
    if (mayExist(real.config.store)) {
      const from = { "chain id": String(fork.chainId), fork: "none", world: real.book.worldId };
      const to = { ...(await chain.origin()), world: book.worldId };
      await copyStoreForFork(real.config.store, store, { from, to, block: fork.block, more });
    }
    await copyIfThere(runtime.http.documentsDir, documentsDir);
    await copyIfThere(skills.dir, dir);
    await copyIfThere(real.configPath, configPath);
  }

  const { identity } = await loadConfig(configPath);
  const places = {
    store,
    skills: { ...skills, dir },
    runtime: { ...runtime, http: { ...runtime.http, documentsDir } },
  };
  return { configPath, config: { ...real.config, identity, ...places }, book, copies };
}

/** Links are followed, or a write to the copy would reach what they stand for. */
async function copyIfThere(from: string, to: string): Promise<void> {
  if (existsSync(from)) await cp(from, to, { recursive: true, dereference: true, force: false });
}
