import { globSync } from "node:fs";
import { fileURLToPath } from "node:url";
import hardhatMocha from "@nomicfoundation/hardhat-mocha";
import { defineConfig, overrideTask } from "hardhat/config";
import foga from "./tasks/plugin.ts";

// Both profiles are one build, so that Ignition (which asks for `production`) reuses what `build` compiled.
const build = {
  version: "0.8.39",
  path: fileURLToPath(import.meta.resolve("solc/soljson.js")),
  isolated: true,
  toolVersionsInBuildInfo: false,
  settings: { viaIR: true, evmVersion: "cancun", optimizer: { enabled: true, runs: 200 } },
};

// Left to itself, Hardhat takes every file in test/ for a test, and so runs the scripts that tests start as processes.
const testsOnly = overrideTask(["test", "mocha"])
  .setInlineAction(async ({ testFiles, ...args }, hre, stock) => {
    const { coverage } = hre.globalOptions;
    if (coverage) await (await import("./scripts/instrument.ts")).instrumentBundle(hre, testFiles);
    return stock({
      ...args,
      noCompile: coverage || args.noCompile,
      testFiles: testFiles.length > 0 ? testFiles : globSync("test/**/*.test.ts"),
    });
  })
  .build();

export default defineConfig({
  tasks: [testsOnly],
  plugins: [foga, hardhatMocha],
  solidity: { profiles: { default: build, production: build } },
  coverage: { skipFiles: ["contracts/mocks/**"] },
  test: { mocha: { timeout: 120_000 } },
});
