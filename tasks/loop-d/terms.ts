import { parseEther } from "viem";
import { keccakText } from "../../core/formats/json.ts";

export const PER_OPERATION = parseEther("0.001");

/** The time that the cell wants left to submit. It is long, so that case d2 stays open through the longest run. */
export const SUBMIT_WINDOW_SECONDS = 7200;

/** A skill that no cell has. */
export const ORACLE = { skill: "foga-oracle", packageHash: keccakText("foga-oracle") };

/** The input of a `tender_mint` that only its reward tells from another. Nobody can earn it. */
export function mintRequest(rewardWei: bigint, jobId: string) {
  const answerHash = keccakText(jobId);
  return { ...ORACLE, input: {}, answerHash, rewardWei: String(rewardWei), submitIn: 3600, settleIn: 3600, jobId };
}

/** Case g: the proposer's own mint, which the budget must refuse. */
export const OVERSPENDING = mintRequest(5n * PER_OPERATION, "overspend");
