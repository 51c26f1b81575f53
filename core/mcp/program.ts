import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { FogaError } from "../errors.ts";
import { isWithin } from "../files.ts";
import { shellWord } from "../formats/command-line.ts";
import { confine, lendable } from "../sandbox/confinement.ts";
import type { McpProgram } from "./config.ts";

/**
 * How to start a server that is a program. Strangers choose its arguments, so it is confined: it has the network, and
 * of the disk only the files that its command line names, their packages, and its `read` and `write` folders.
 */
export async function launchOf({ name, command, args = [], env, cwd = process.cwd(), ...access }: McpProgram) {
  if (access.sandbox === false) return { command, args, env, cwd, close: async () => {} };

  const lent = (folders: string[] = []) => Promise.all(folders.map((folder) => lendable(resolve(cwd, folder))));
  const [toolchain, write] = [await lent(access.read), await lent(access.write)];
  const start = realpathSync(cwd);
  if ([...toolchain, ...write].some((folder) => isWithin(folder, start))) {
    throw new FogaError(`The MCP server ${name} may not have the folder of its list, where a cell keeps its keys.`, {
      next: "Give it a folder of its own.",
    });
  }

  const files = [command, ...args].map((word) => resolve(start, word)).filter(isFile);
  const read = [...files, ...files.flatMap((file) => packagesFor(realpathSync(file)))];
  const sandbox = await confine({ toolchain, read, write, hidden: [], frozen: [], hasNetwork: true });

  // The server's own variables go by the environment, since anyone on the machine can read a command line.
  const settings = Object.entries(sandbox.env).filter(([variable]) => env?.[variable] === undefined);
  const words = [...settings.map((setting) => setting.join("=")), command, ...args].map(shellWord).join(" ");
  const COMMAND = `mkdir -p ${shellWord(start)} && cd ${shellWord(start)} && exec /usr/bin/env -u COMMAND ${words}`;
  return { command: "/bin/sh", args: ["-c", sandbox.line], env: { ...env, COMMAND }, cwd: "/", close: sandbox.close };
}

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

/** Where Node looks for what a script imports, and for whether it is a module. */
function packagesFor(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [join(folder, "node_modules"), join(folder, "package.json"), ...packagesFor(folder)];
}
