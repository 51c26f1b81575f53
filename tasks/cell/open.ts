import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Logger } from "pino";
import { FEATURES } from "../../features/index.ts";
import { type Catalog, createCatalog } from "../../node/catalog/catalog.ts";
import type { Cell, Role } from "../../node/cell.ts";
import { loadConfig } from "../../node/config-file.ts";
import { refuseOtherKeys } from "../../node/keys/sources.ts";
import { openCell } from "../../node/open.ts";
import { findKey, missingKey, requireKey } from "../wallet/keys.ts";
import { endpointsFor } from "./endpoints.ts";
import type { CellArguments } from "./options.ts";

type Hre = HardhatRuntimeEnvironment;

type Opening = {
  /** The one key to load. Without it, none is. */
  role?: Role;
  isKeyOptional?: boolean;
  /** A node refuses to start beside another role's key, and takes no key that it was not given. */
  isNode?: boolean;
  log?: Logger;
};

/**
 * Opens the cell that a task's options name, and closes it once `work` and its jobs are done.
 *
 * @example
 * await withCell(args, hre, { role: "operator" }, (_cell, catalog) => catalog.invoke("aid_heartbeat", {}, caller));
 */
export async function withCell<T>(
  args: Omit<CellArguments, "json">,
  hre: Hre,
  opening: Opening,
  work: (cell: Cell, catalog: Catalog) => Promise<T>,
): Promise<T> {
  if (opening.isNode) refuseOtherKeys(process.env);
  // A wrong file is told of before a key is missed, or its passphrase asked for.
  await loadConfig(args.cell);
  const cell = await openCell({
    configPath: args.cell,
    keys: await keysFor(args, hre, opening),
    features: FEATURES,
    endpoints: await endpointsFor(args, hre),
    log: opening.log,
    onProgress: opening.log ? undefined : console.error,
  });

  const catalog = createCatalog(cell, FEATURES);
  try {
    return await work(cell, catalog);
  } finally {
    await catalog.idle();
    await cell.close();
  }
}

async function keysFor(args: { wallet?: string }, hre: Hre, { role, isKeyOptional, isNode }: Opening) {
  if (role === undefined) return {};
  const key = await (isKeyOptional || isNode ? findKey : requireKey)(role, args, hre);
  if (key === undefined && !isKeyOptional) throw missingKey(role);
  return { [role]: key };
}
