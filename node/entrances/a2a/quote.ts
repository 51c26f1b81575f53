import { TaskState } from "@a2a-js/sdk";
import { zeroAddress } from "viem";
import { z } from "zod";
import type { Caller } from "../../caller.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Cell } from "../../cell.ts";
import type { Wish } from "./message.ts";
import { endedBy, type Progress } from "./task.ts";

const HOW =
  "Mint, fund and commit an ERC-8414 tender whose foga.task/1 document names one of these skills and its packageHash. " +
  'Then send the data part {"foga":{"mode":"tender","tokenId":"<its id>"}}, with a credential of level act. ' +
  "The tender's escrow pays the cell; no money moves over A2A.";

const text = z.string();
const manifest = z.object({
  output: z.object({
    skills: z.array(z.object({ name: text, version: text, packageHash: text, tokenId: text, summary: text })),
    work: z.object({
      tokens: z.array(z.object({ name: text, address: text, minReward: text })),
      perCall: z.array(z.object({ skill: text, price: text, path: text })),
    }),
  }),
});

/** What the cell offers and on what terms. It runs nothing and sends nothing. */
export async function quote(catalog: Catalog, caller: Caller, { skill, input }: Wish): Promise<Progress> {
  const answer = await catalog.invoke("cell_manifest", {}, caller);
  if (!answer.ok) return endedBy(answer);

  const { skills: offered, work } = manifest.parse(answer).output;
  const names = offered.map(({ name }) => name);
  const summary = `This cell offers ${names.join(", ") || "no skills"}.`;
  if (skill !== undefined && !names.includes(skill)) {
    const reason = `That skill is not offered. ${summary}`;
    return { state: TaskState.TASK_STATE_REJECTED, text: reason, foga: { gate: "skill", reason, offered: names } };
  }

  const { cell } = catalog;
  const skills = offered.filter(({ name }) => skill === undefined || name === skill);
  const perCall = work.perCall.filter((sold) => skill === undefined || sold.skill === skill);
  const prices = perCall.map(({ price, path }) => ` Or POST the input to ${path}, and pay ${price} by x402.`);
  const quote = {
    cell: cell.config.name,
    account: cell.address,
    skills,
    terms: { ...termsOf(cell), tokens: work.tokens, perCall },
    inputEchoed: input,
    how: HOW,
  };
  return {
    state: TaskState.TASK_STATE_COMPLETED,
    text: `${summary} ${HOW}${prices.join("")}`,
    artifact: { name: "quote", foga: { quote } },
  };
}

function termsOf({ config, world }: Cell) {
  const { acceptance, minRewardWei, minSubmitWindowSeconds, minSettleWindowSeconds, counterpartyMinLevel } =
    config.policy.tenders;
  return {
    acceptance,
    verifier: world.tenders.hashlock.address,
    asset: zeroAddress,
    minRewardWei: String(minRewardWei),
    minSubmitWindowSeconds,
    minSettleWindowSeconds,
    counterpartyMinLevel,
  };
}
