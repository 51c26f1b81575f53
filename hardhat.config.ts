import { fileURLToPath } from "node:url";
import hardhatMocha from "@nomicfoundation/hardhat-mocha";
import { defineConfig } from "hardhat/config";
import foga from "./tasks/plugin.ts";

// Both profiles are one build, so that Ignition (which asks for `production`) reuses what `build` compiled.
const build = {
  version: "0.8.39",
  path: fileURLToPath(import.meta.resolve("solc/soljson.js")),
  isolated: true,
  toolVersionsInBuildInfo: false,
  settings: { viaIR: true, evmVersion: "cancun", optimizer: { enabled: true, runs: 200 } },
};

export default defineConfig({
  plugins: [foga, hardhatMocha],
  solidity: { profiles: { default: build, production: build } },
  test: { mocha: { timeout: 120_000 } },
});
