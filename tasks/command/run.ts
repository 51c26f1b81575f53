import { fileURLToPath } from "node:url";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import config from "./config.ts";
import { help, helpOf, isOffered } from "./help.ts";
import { argumentsOf, commandIn, readGlobals } from "./line.ts";

/** Runs a task from any folder, under the package's own config. Hardhat's launcher would add its banner and telemetry. */
export async function run(words: string[]): Promise<void> {
  const { network, wantsHelp, leading } = readGlobals(words);
  const hre = await createHardhatRuntimeEnvironment(config, { network }, fileURLToPath(import.meta.url));
  const offered = new Map([...hre.tasks.rootTasks].filter(([name]) => isOffered(name)));

  const task = await commandIn(offered, leading);
  if (task === undefined) return console.log(help());
  if (wantsHelp) return console.log(helpOf(task));
  const args = await argumentsOf(task, words);
  if (task.isEmpty) return console.log(helpOf(task));

  // Hardhat's own tasks fail by what they return.
  if ((await task.run(args))?.success === false) process.exitCode = 1;
}
