#!/usr/bin/env node
// What this file imports before the check must load on an old Node.
import { spawn } from "node:child_process";
import module from "node:module";
import { constants } from "node:os";
import { join } from "node:path";
import { cacheDir } from "../core/places.ts";
import { isNodeTooOld, newerNode } from "./toolchain.js";

if (isNodeTooOld()) {
  restartOn(newerNode(join(cacheDir(), "toolchain")));
} else {
  module.enableCompileCache(join(cacheDir(), "code"));
  const { foga } = await import("../tasks/command/main.ts");
  await foga(process.argv.slice(2));
}

function restartOn(node: string): void {
  const child = spawn(node, process.argv.slice(1), { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}
