import { cp, mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { Address } from "viem";
import type { z } from "zod";
import { SHIPPED_INPUTS_DIR, SHIPPED_SKILLS_DIR } from "../../core/sandbox/shipped.ts";
import type { cellConfigSchema } from "../../node/config.ts";
import type { ByRole } from "../../node/keys/roles.ts";

type CellFile = z.input<typeof cellConfigSchema>;

export type NewCell = {
  configPath: string;
  name: string;
  /** The path of the world's address book. */
  world: string;
  roles: ByRole<Address>;
  rpc?: string;
  store?: string;
  description?: string;
  /** More of the file. Its `identity` and `presence` are added to those made here. */
  overrides?: Partial<Omit<CellFile, "identity" | "presence">> & {
    identity?: Partial<CellFile["identity"]>;
    presence?: Partial<CellFile["presence"]>;
  };
};

/** Writes the file of an unborn cell, and puts the shipped skills and their inputs beside it. It needs no chain. */
export async function newCell(options: NewCell): Promise<void> {
  const { configPath, name, world, roles, rpc, store, description, overrides = {} } = options;
  const folder = dirname(resolve(configPath));
  const fromFolder = (path: string) => relative(folder, path).replaceAll(sep, "/");
  const file = {
    schema: "foga.cell-config/1",
    name,
    world: fromFolder(world),
    store: store && fromFolder(store),
    rpc,
    ...overrides,
    identity: { ...roles, ...overrides.identity },
    presence: { name, description: description ?? "A FOGA cell that does paid work.", ...overrides.presence },
  };

  await mkdir(folder, { recursive: true });
  await writeFile(configPath, `${JSON.stringify(file, null, 2)}\n`, { flag: "wx" });
  for (const entry of await readdir(SHIPPED_SKILLS_DIR)) {
    const from = join(SHIPPED_SKILLS_DIR, entry);
    const to = from === SHIPPED_INPUTS_DIR ? join(folder, "inputs") : join(folder, "skills", entry);
    await cp(from, to, { recursive: true, force: false });
  }
}
