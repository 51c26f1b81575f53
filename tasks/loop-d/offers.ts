import { type Address, parseEther } from "viem";
import { min } from "../../core/amounts.ts";
import type { TenderOffer } from "../../core/flows/post-tender.ts";
import { type Json, sha256Text } from "../../core/formats/json.ts";
import { SAMPLE_FILING } from "../../core/sandbox/shipped.ts";
import { WEEK } from "../../core/time.ts";
import { executeHeld } from "../../features/skills/execute.ts";
import type { Cell } from "../../node/cell.ts";
import { SKILLS } from "../quickstart/tenders.ts";
import { type CaseName, draw } from "./cases.ts";
import { ORACLE, SUBMIT_WINDOW_SECONDS } from "./terms.ts";

const [PROBE, EXTRACTION] = SKILLS;
const REWARD = parseEther("0.002");
const RECENT_BLOCKS = 20n;

/** A case as a tender. A refused one differs from a good one in the one thing that its gate must notice. */
export async function offerOf(cell: Cell, name: CaseName, seed: string, demander: Address): Promise<TenderOffer> {
  const timestamp = await cell.chain.now();
  const head = cell.chain.pin.block;

  /** No run is stored, so the work is left for the proposer. */
  async function runOf(skill: string, input: Json) {
    const { packageHash, answer } = await executeHeld(cell, skill, input);
    const acceptance = { answerHash: sha256Text(answer) };
    return { task: { skill, packageHash, input }, acceptance, reward: REWARD, settleBy: timestamp + WEEK };
  }

  if (name === "a" || name === "f") {
    const block = head - min(head, draw(seed, `block of ${name}`) % RECENT_BLOCKS);
    return runOf(PROBE, { subject: cell.address, block: Number(block) });
  }
  const good = await runOf(EXTRACTION, { document: SAMPLE_FILING });
  const faults = {
    b: {},
    c: { task: { ...ORACLE, input: {} } },
    d: { reward: cell.config.policy.tenders.minRewardWei / 2n },
    d2: { submitBy: timestamp + BigInt(SUBMIT_WINDOW_SECONDS - 60) },
    e: { acceptance: { judge: demander } },
  };
  return { ...good, ...faults[name] };
}
