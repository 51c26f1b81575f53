import { scratchDir } from "./files.ts";
import { FOGA } from "./program.ts";
import { startProcess } from "./project.ts";

/** The `foga` command of this checkout, in an empty folder and with a home of its own. */
export function scratchFoga(program = FOGA) {
  const [cwd, home] = [scratchDir(), scratchDir()];
  const start = (args, env = {}) => startProcess([program, ...args], cwd, { FOGA_HOME: home, ...env });
  return { cwd, home, start, run: (args, env) => start(args, env).ended };
}
