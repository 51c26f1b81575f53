import { parseEther } from "viem";
import { runFlow } from "../core/flows/flow.ts";
import { postTender } from "../core/flows/post-tender.ts";
import { sha256Text } from "../core/formats/json.ts";
import { executeHeld } from "../features/skills/execute.ts";
import { findHeld } from "../features/skills/held.ts";
import type { Case, Rig } from "./capabilities.ts";
import { claimAt } from "./memory.ts";
import { errand } from "./money-cases.ts";
import { stranger } from "./service-cases.ts";
import { SKILL } from "./throughput.ts";

/** A stranger's tender that the cell can earn. */
async function posted(rig: Rig, lines: number) {
  const { cell, invoke, serial } = rig;
  if (!(await findHeld(cell.store, SKILL))) await invoke("skill_mint", { skill: SKILL });
  const text = `Total assets: ${serial()}\n${"A line that is of no interest.\n".repeat(lines)}`;
  const input = { document: `data:text/plain;base64,${btoa(text)}` };
  const { packageHash, answer } = await executeHeld(cell, SKILL, input);

  const terms = { reward: parseEther("0.1"), settleBy: (await cell.chain.now()) + 86_400n };
  const offer = {
    task: { skill: SKILL, packageHash, input },
    acceptance: { answerHash: sha256Text(answer) },
    ...terms,
  };
  const { tokenId } = await runFlow(`bench-work-${serial()}`, postTender(await stranger(rig), cell.world, offer));
  await cell.follower.catchUp();
  return { tokenId: String(tokenId), input };
}

async function newSpace({ cell, invoke, serial }: Rig): Promise<string> {
  if (!cell.config.groups.includes("memory")) await invoke("group_open", { group: ["memory"] });
  const space = `space-${serial()}`;
  await invoke("memory_create", { space });
  return space;
}

export const WORK_CASES: readonly Case[] = [
  {
    work: "tender_precheck, skill_run and tender_submit",
    size: [20, "lines of input"],
    async prepare(rig, lines) {
      const { tokenId, input } = await posted(rig, lines);
      return async () => {
        await rig.invoke("tender_precheck", { tokenId });
        const { resultHash } = await rig.invoke("skill_run", { skill: SKILL, tokenId, input });
        return rig.invoke("tender_submit", { tokenId, resultHash });
      };
    },
  },
  {
    work: "memory_record",
    size: [10, "claims"],
    async prepare(rig, length) {
      const space = await newSpace(rig);
      const proposals = Array.from({ length }, (_, serial) => claimAt(serial));
      return () => rig.invoke("memory_record", { space, basedOn: 1, source: "bench", proposals });
    },
  },
  {
    work: "memory_message",
    size: [3000, "characters"],
    async prepare(rig, length) {
      const message = { space: await newSpace(rig), conversation: "talk", id: "first", role: "user" };
      return () => rig.invoke("memory_message", { ...message, basedOn: 1, text: "x".repeat(length) });
    },
  },
  {
    work: "plan_run",
    size: [1, "steps"],
    async prepare(rig, length) {
      const step = () => ({ capability: "tender_mint", input: errand(rig) });
      return () => rig.invoke("plan_run", { steps: Array.from({ length }, step) });
    },
  },
  {
    work: "evidence_export",
    size: [50, "jobs"],
    prepare: async (rig, limit) => () => rig.invoke("evidence_export", { limit }),
  },
];
