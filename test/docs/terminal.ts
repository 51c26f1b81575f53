import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { cacheDir } from "../../core/places.ts";
import { scratchDir } from "../support/files.ts";
import { FOGA } from "../support/program.ts";
import { startProgram } from "../support/project.ts";
import { commandsOf } from "./pages.ts";

const bin = scratchDir();
writeFileSync(join(bin, "foga"), `#!/bin/sh\nexec "${process.execPath}" "${FOGA}" "$@"\n`, { mode: 0o755 });

/** Its path has no space, since the manual does not quote its variables. */
const newHome = () => mkdtempSync(join(dirname(bin), "home-"));

/**
 * A reader's terminal: bash, with `foga` on the PATH and a home of its own. It keeps its folder and its variables from
 * one command to the next. `fill` maps what a page shows, such as a port or an id, to what this reader types instead.
 */
export function openTerminal({ home = newHome(), cwd = home, env = {}, fill = {} } = {}) {
  const saved = join(scratchDir(), "variables");
  const running = [];
  const PATH = bin + delimiter + process.env.PATH;
  let variables = { HOME: home, PWD: cwd, PATH, FOGA_HOME: undefined, FOGA_CACHE_DIR: cacheDir(), ...env };

  const filled = (command) => Object.entries(fill).reduce((text, [shown, own]) => text.replaceAll(shown, own), command);
  const bash = (script) => startProgram("bash", ["-c", script], variables.PWD, variables);

  /** Runs a command to its end, however that is. */
  async function attempt(command) {
    const result = await bash(`set -ao pipefail; trap 'env -0 > "${saved}"' EXIT\n${filled(command)}`).ended;
    const entries = readFileSync(saved, "utf8").matchAll(/([^=]+)=([^\0]*)\0/g);
    variables = { ...variables, ...Object.fromEntries([...entries].map(([, name, value]) => [name, value])) };
    return result;
  }

  /** Runs a command, which must succeed unless its comment begins "exits N", and gives what it printed. */
  async function run(command) {
    const { code, stdout, stderr } = await attempt(command);
    assert.equal(code, Number(/# exits (\d)/.exec(command)?.[1] ?? 0), `${filled(command)}\n${stdout}${stderr}`);
    return stdout;
  }

  return {
    home,
    fill,
    filled,
    attempt,
    run,

    /** Runs what a page shows under a heading, and gives what each command printed. */
    async follow(page, heading) {
      const printed = [];
      for (const command of commandsOf(page, heading)) printed.push(await run(command));
      return printed;
    },

    /** Leaves a command running once it has printed this, until its `stop` or the terminal's `close`. */
    async start(command, sign) {
      const program = await bash(`exec env ${filled(command)}`).ready(sign);
      running.push(program);
      return program;
    },

    async close() {
      for (const program of running.splice(0).reverse()) await program.stop();
    },
  };
}
