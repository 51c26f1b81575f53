import { randomBytes } from "node:crypto";
import { zeroHash } from "viem";
import { sha256Text } from "../core/formats/json.ts";
import { keepContent, uriFor } from "../features/content/content.ts";
import { ledgerCsv } from "../features/earnings/csv.ts";
import type { Case, Rig } from "./capabilities.ts";

const KIB = 1024;

/** The input of a new `tender_mint`. */
export function errand(rig: Rig) {
  const serial = rig.serial();
  const task = { skill: `errand-${serial % 5}`, packageHash: zeroHash, input: { serial } };
  return { ...task, answerHash: sha256Text(String(serial)), rewardWei: "1 gwei", submitIn: 3600, settleIn: 7200 };
}

/** Posts tenders that the books have not seen yet. Each adds a spend and a fee. */
async function post(rig: Rig, count: number): Promise<void> {
  for (let left = count; left > 0; left--) await rig.invoke("tender_mint", errand(rig));
}

export const MONEY_CASES: readonly Case[] = [
  {
    work: "earnings_report and its CSV",
    size: [2, "new tenders"],
    async prepare(rig, size) {
      await post(rig, size);
      return () => rig.invoke("earnings_report", {}).then(() => ledgerCsv(rig.cell, {}));
    },
  },
  {
    work: "keeping content and fetching it back",
    size: [512, "KiB"],
    async prepare({ cell }, size) {
      const bytes = randomBytes(size * KIB);
      return () => keepContent(cell, bytes).then(async () => cell.fetcher.bytes(await uriFor(cell, bytes)));
    },
  },
];
