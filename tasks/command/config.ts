import { join, resolve } from "node:path";
import { defineConfig } from "hardhat/config";
import type { HardhatRuntimeEnvironmentHooks } from "hardhat/types/hooks";
import foga from "../plugin.ts";

/** Hardhat's own files. `foga` compiles nothing, so its sources are a folder that stays empty. */
const scratch = resolve(".foga/hardhat");

/** Hardhat takes the package that holds a config for the project. For `foga`, that is the working folder. */
const hooks: Partial<HardhatRuntimeEnvironmentHooks> = {
  async created(_context, hre) {
    hre.config.paths.root = process.cwd();
  },
};

/** The config that the `foga` command runs under. */
export default defineConfig({
  plugins: [
    foga,
    { id: "foga:command", npmPackage: null, hookHandlers: { hre: async () => ({ default: async () => hooks }) } },
  ],
  paths: {
    cache: join(scratch, "cache"),
    artifacts: join(scratch, "artifacts"),
    sources: join(scratch, "contracts"),
    tests: join(scratch, "test"),
    ignition: resolve("ignition"),
  },
});
