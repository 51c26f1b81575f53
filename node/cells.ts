import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { type Logger, pino } from "pino";
import { FogaError } from "../core/errors.ts";
import { StoreUnavailable } from "../core/store/engine.ts";
import { takingTurns } from "../core/turns.ts";
import type { Cell } from "./cell.ts";
import { createCommons } from "./commons.ts";
import { type CellConfig, plainName } from "./config.ts";
import { loadConfig } from "./config-file.ts";
import { ownNameOf } from "./entrances/http/cells.ts";
import { describeFailure } from "./failures.ts";
import type { OpenOptions } from "./home.ts";
import { readKeyFile } from "./keys/key-file.ts";
import { refuseOtherKeys } from "./keys/sources.ts";
import { keyPath } from "./keys/wallet.ts";
import { openCell } from "./open.ts";

export type CellsOptions = Pick<OpenOptions, "features" | "endpoints" | "pace"> & { folder: string; log?: Logger };

const CELL_FILE = "cell.config.json";
const AT_ONCE = 8;

/** Opens the cell in each folder of `folder`. One that cannot be opened is left out, with the reason in `failures`. */
export async function openCells({ folder, log = pino({ enabled: false }), ...shared }: CellsOptions) {
  const commons = createCommons(log);
  const opened = new Map<string, Cell>();
  const reasons = new Map<string, string>();
  const outages = new Map<string, string>();
  const holders = new Map<string, string>();

  async function open(name: string, marks: string[]): Promise<void> {
    const taken = marks.find((mark) => holders.has(mark));
    if (taken)
      throw new FogaError(`Its ${taken} is also that of ${holders.get(taken)}.`, { next: "Give each its own." });

    const dir = resolve(folder, name);
    const own = { keys: await keysIn(dir), env: await variablesIn(dir), log: log.child({ cell: name }) };
    const places = { configPath: join(dir, CELL_FILE), workDir: join(dir, "work") };
    opened.set(name, await openCell({ ...shared, ...own, ...places, commons }));
    for (const mark of marks) holders.set(mark, name);
  }

  function leaveOut(name: string, error: Error, config?: CellConfig): undefined {
    if (config && isOutage(error)) outages.set(config.store, error.message);
    const described = describeFailure(error);
    reasons.set(name, [described.reason, described.next].filter(Boolean).join(" "));
    log.error({ cell: name, ...described }, "A cell cannot be opened, and is left out");
  }

  // Cells open side by side, but those that have a mark in common in the order of their names.
  const inTurn = takingTurns(AT_ONCE);
  const lastWith = new Map<string, Promise<void>>();
  for (const name of await namesIn(folder)) {
    const config = await configIn(folder, name).catch((error) => leaveOut(name, error));
    if (config === undefined) continue;
    const marks = marksOf(config);
    const opening = Promise.all(marks.map((mark) => lastWith.get(mark)))
      .then(() => inTurn(() => open(name, marks)))
      .catch((error) => leaveOut(name, error, config));
    for (const mark of marks) lastWith.set(mark, opening);
  }
  await Promise.all(lastWith.values());
  const [cells, failures] = [byName(opened), byName(reasons)];

  // A replica that served only the cells from before or after a database's restart would look healthy, and refuse the rest.
  const outage = [...cells.values()].map(({ config }) => outages.get(config.store)).find(Boolean);
  if (cells.size > 0 && outage === undefined) return { cells, failures, close: commons.close };

  await commons.close();
  if (outage)
    throw new FogaError(`Only some of a database's cells could be opened. ${outage}`, { next: "Start again." });
  const lines = [...failures].map(([name, reason]) => `\n  ${name}: ${reason}`);
  throw new FogaError(`No cell in ${folder} can be opened.${lines.join("")}`);
}

const byName = <T>(map: Map<string, T>) => new Map([...map].sort(([one], [other]) => (one < other ? -1 : 1)));

async function configIn(folder: string, name: string): Promise<CellConfig> {
  if (plainName.safeParse(name).data === name) return loadConfig(resolve(folder, name, CELL_FILE));
  throw new FogaError("Its folder's name is part of its URL.", { next: "Use 1 to 64 letters, digits and ._-" });
}

const isOutage = (error: Error) => error instanceof StoreUnavailable || error.cause instanceof StoreUnavailable;

async function namesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder).catch(({ code }: NodeJS.ErrnoException) => {
    throw new FogaError(`${folder} cannot be read as a folder (${code}).`, {
      next: "Name a folder of cells' folders.",
    });
  });
  const names = entries.filter((name) => existsSync(join(folder, name, CELL_FILE))).sort();
  if (names.length > 0) return names;
  throw new FogaError(`No folder in ${folder} has a ${CELL_FILE}.`, {
    next: "Give each cell a folder there. For one cell, use --cell.",
  });
}

/** What two cells of a host cannot both have. */
function marksOf(config: CellConfig): string[] {
  const { account, operator } = config.identity;
  const named = {
    account,
    operator,
    "host name": ownNameOf(config),
    "documents folder": config.runtime.http.documentsDir,
  };
  return Object.entries(named).flatMap(([noun, value]) => (value ? `${noun}, ${value},` : []));
}

async function keysIn(dir: string): Promise<Cell["keys"]> {
  const path = keyPath(dir, "operator");
  return existsSync(path) ? { operator: await readKeyFile(path, path) } : {};
}

/** A hosted cell gets none of the process's variables, which are the host's. */
async function variablesIn(dir: string): Promise<Cell["env"]> {
  const path = join(dir, ".env");
  const env = existsSync(path) ? parseEnv(new TextDecoder().decode(await readFile(path))) : {};
  refuseOtherKeys(env);
  return env;
}
