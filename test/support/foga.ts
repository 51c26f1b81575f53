import { fileURLToPath } from "node:url";
import { scratchDir } from "./files.ts";
import { startProcess } from "./project.ts";

const FOGA = fileURLToPath(new URL("../../bin/foga.ts", import.meta.url));

/** The `foga` command of this checkout, in an empty folder and with a home of its own. */
export function scratchFoga() {
  const [cwd, home] = [scratchDir(), scratchDir()];
  const start = (args, env = {}) => startProcess([FOGA, ...args], cwd, { FOGA_HOME: home, ...env });
  return { cwd, home, start, run: (args, env) => start(args, env).ended };
}
