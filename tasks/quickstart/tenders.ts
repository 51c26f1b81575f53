import { parseEther } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { SAMPLE_FILING } from "../../core/sandbox/shipped.ts";
import { DAY } from "../../core/time.ts";
import { executeHeld } from "../../features/skills/execute.ts";
import type { Cell } from "../../node/cell.ts";
import { withStranger } from "./stranger.ts";

export const SKILLS = ["foga-probe", "finch-extract-verify"] as const;

const REWARD = parseEther("0.001");
const MONTH = 30n * DAY;

export type Posted = { tokenId: bigint; skill: string; rewardWei: bigint };

/**
 * A customer posts one hashlock tender for each shipped skill. It needs the answers' hashes, so it runs the skills
 * itself. No run is stored: the work is left for whoever drives the cell.
 */
export async function postTenders(cell: Cell): Promise<Posted[]> {
  const { chain, world, address } = cell;
  const { number, timestamp } = await chain.reader.block();
  const inputs = {
    "foga-probe": { subject: address, block: Number(number) },
    "finch-extract-verify": { document: SAMPLE_FILING },
  };

  return withStranger(chain, async (customer) => {
    const posted: Posted[] = [];
    for (const skill of SKILLS) {
      const input = inputs[skill];
      const { packageHash, answer } = await executeHeld(cell, skill, input);
      const flow = postTender(customer, world, {
        task: { skill, packageHash, input },
        acceptance: { answerHash: sha256Text(answer) },
        reward: REWARD,
        settleBy: timestamp + MONTH,
        record: { name: `A run of ${skill}` },
      });
      posted.push({ tokenId: (await runFlow(skill, flow)).tokenId, skill, rewardWei: REWARD });
    }
    return posted;
  });
}
