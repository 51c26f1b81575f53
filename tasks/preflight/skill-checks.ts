import { stat } from "node:fs/promises";
import { FogaError } from "../../core/errors.ts";
import type { Json } from "../../core/formats/json.ts";
import { SAMPLE_FILING, SHIPPED_INPUTS_DIR } from "../../core/sandbox/shipped.ts";
import { execute, requireRunnable } from "../../features/skills/execute.ts";
import { heldSkills, offeredSkills } from "../../features/skills/held.ts";
import { committedPackage } from "../../features/skills/packages.ts";
import { shippedPackage } from "../../features/skills/shipped.ts";
import type { Cell } from "../../node/cell.ts";
import { type Check, type Checks, fail, notTested, pass, warn } from "./check.ts";

const namesOf = (skills: readonly { name: string }[]) => skills.map(({ name }) => name).join(", ");

/** Runs a skill that comes with FOGA, held or not, which shows that the sandbox works on this machine and chain. */
const trial =
  (name: string, inputFor: (cell: Cell) => Json): Check =>
  async (cell, { mayRunSkills }) => {
    if (!mayRunSkills) return notTested("No skill was to be run.");
    const skill = await shippedPackage(name);
    if (skill === undefined) throw new FogaError(`This installation lacks ${name}.`, { next: "Install FOGA again." });
    const { elapsedMs } = await execute(cell, skill, inputFor(cell), {
      chain: cell.world,
      inputDir: SHIPPED_INPUTS_DIR,
    });
    return pass(`It answered in ${elapsedMs} ms.`);
  };

export const skillChecks: Checks = {
  async packages(cell) {
    const held = await heldSkills(cell.store);
    if (held.length === 0) return notTested("The cell holds no skill.");
    for (const { name } of held) await committedPackage(cell, name);
    return pass(`On disk as their tokens say: ${namesOf(held)}.`);
  },

  async offered(cell) {
    const offered = await offeredSkills(cell.store);
    if (offered.length === 0)
      return warn("The cell offers no skill, so it earns nothing. Use `foga cell skill_mint`, or `skill_offer`.");
    for (const { name } of offered) await requireRunnable(cell, await committedPackage(cell, name));
    return pass(`Held, and ready to run: ${namesOf(offered)}.`);
  },

  "foga-probe": trial("foga-probe", ({ address, chain, config: { identity } }) => ({
    subject: address,
    block: Number(chain.pin.block),
    lookback: 100,
    ...(identity.standing && { kya: identity.standing }),
  })),

  "finch-extract-verify": trial("finch-extract-verify", () => ({ document: SAMPLE_FILING })),

  async inputs({ config: { skills } }) {
    const entry = await stat(skills.inputDir).catch(() => undefined);
    if (entry?.isDirectory()) return pass(`${skills.inputDir} exists.`);
    return fail(`${skills.inputDir} is not a folder. Make it, or correct skills.inputDir.`);
  },
};
