import { mkdir, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { IgnitionModule } from "@nomicfoundation/ignition-core";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { modulePath } from "../../core/places.ts";
import World from "../../ignition/modules/World.ts";

/** The World module's name on the command line, as in an import. */
export const WORLD_SPECIFIER = "foga/world";

/** Undefined if it does not load: Ignition's task says why. */
export const loadModule = (path: string): Promise<IgnitionModule | undefined> =>
  import(pathToFileURL(resolve(path)).href).then(
    (loaded) => loaded.default,
    () => undefined,
  );

export const usesWorld = (module?: Pick<IgnitionModule, "submodules">): boolean =>
  module === World || [...(module?.submodules ?? [])].some(usesWorld);

/** Ignition's task takes only a file in the project's own folder of modules, so one stands there while it runs. */
export async function withWorldFile<T>(hre: HardhatRuntimeEnvironment, run: (path: string) => Promise<T>): Promise<T> {
  const folder = join(hre.config.paths.ignition, "modules");
  const path = join(folder, `.foga-world.${process.pid}.mjs`);
  const world = pathToFileURL(modulePath("ignition/modules/World"));
  await mkdir(folder, { recursive: true });
  await writeFile(path, `export { default } from ${JSON.stringify(world)};\n`);
  return run(path).finally(() => rm(path));
}
