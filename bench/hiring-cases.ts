import { numberToHex, parseEther, zeroHash } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { deliverableOf } from "../core/standards/tenders/deliverable.ts";
import { contentUrl, keepContent } from "../features/content/content.ts";
import type { Case, Rig } from "./capabilities.ts";

const CHECKER = "export default ({ answer }) => answer.rows.length > 0 && answer.rows.every(({ n }, at) => n === at);";

const posting = ({ serial }: Rig, inputBytes = 0) => ({
  skill: "rows",
  packageHash: zeroHash,
  input: { serial: serial(), text: "x".repeat(inputBytes) },
  reward: "0.001 ETH",
  checker: CHECKER,
});

const posted = async (rig: Rig, inputBytes?: number) => ({
  tokenId: String((await rig.invoke("tender_post", posting(rig, inputBytes))).tokenId),
});

/** A new worker's pending submission of about this many bytes. The cell holds them already, so no download is timed. */
export async function submitted(rig: Rig, bytes: number) {
  const { cell } = rig;
  const { tokenId } = await posted(rig);
  const account = privateKeyToAccount(generatePrivateKey());
  await cell.chain.request("hardhat_setBalance", account.address, numberToHex(parseEther("1")));

  const rows = Array.from({ length: Math.ceil(bytes / 12) }, (_, n) => ({ n }));
  const resultHash = await keepContent(cell, deliverableOf(JSON.stringify({ rows }), account.address));
  const uri = (await contentUrl(cell, resultHash)) ?? "";
  const call = cell.world.tenders.token.call("submitFulfillment", [BigInt(tokenId), resultHash, uri]);
  await cell.sender.send({ keys: [`bench-submission-${tokenId}`], account, call });
  await cell.follower.catchUp();
  return { tokenId, submissionId: "1" };
}

const onSubmission = (name: string): Case => ({
  work: name,
  size: [100_000, "bytes of answer"],
  async prepare(rig, size) {
    const input = await submitted(rig, size);
    return () => rig.invoke(name, input);
  },
});

export const HIRING_CASES: readonly Case[] = [
  {
    work: "tender_post",
    size: [1000, "bytes of input"],
    prepare: async (rig, size) => () => rig.invoke("tender_post", posting(rig, size)),
  },
  ...["submission_fetch", "submission_check", "submission_accept", "submission_reject"].map(onSubmission),
  {
    work: "tender_cancel and tender_reclaim",
    size: [1000, "bytes of input"],
    async prepare(rig, size) {
      const input = await posted(rig, size);
      return () => rig.invoke("tender_cancel", input).then(() => rig.invoke("tender_reclaim", input));
    },
  },
  {
    work: "submission_list",
    size: [5, "pending submissions"],
    async prepare(rig, limit) {
      const list = () => rig.invoke("submission_list", { limit });
      for (let { length } = Object((await list()).submissions); length < limit; length++) await submitted(rig, 1);
      return list;
    },
  },
];
