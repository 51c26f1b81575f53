import { setTimeout as sleep } from "node:timers/promises";
import { openTerminal } from "../docs/terminal.ts";
import { stepsOf, takeStep } from "../docs/tutorial.ts";
import { scratchDir } from "../support/files.ts";
import { send } from "../support/http.ts";
import { freePort } from "../support/project.ts";

/** A reader of "Sell your first skill", in an empty folder and on free ports. */
export async function tutorialReader(env = {}) {
  const [folder, nodePort] = [scratchDir(), await freePort()];
  const fill = { 8545: await freePort(), 8787: nodePort };
  const terminal = openTerminal({ cwd: folder, env, fill });
  const steps = stepsOf("docs/sell-your-first-skill.md");

  async function untilPaid(tokenId) {
    const inspect = () => send(`http://127.0.0.1:${nodePort}`, `/api/tender_inspect?tokenId=${tokenId}`);
    while ((await inspect()).body.output?.completions !== "1") await sleep(1500);
  }

  /** Takes every step, and gives each with what came of it. */
  async function follow() {
    const taken = [];
    for (const step of steps) {
      if (step.prose.includes("Once the tender is paid")) await untilPaid(1);
      const result = await takeStep(terminal, folder, step);
      if (step.body.includes("skill verify")) fill["<packageHash>"] = /packageHash +(0x\w+)/.exec(result)[1];
      taken.push({ ...step, result });
    }
    return taken;
  }
  return { folder, terminal, follow, untilPaid };
}
