import { namesIn, Reason, Restriction, Verdict } from "../standards/safety/types.ts";
import type { CellAccount } from "./contracts.ts";

/** What the account's gate is told now, by name. The reasons and the restrictions are those of each clause in turn. */
export async function safetyOf(account: CellAccount) {
  const [verdict, reasons, restrictions] = await account.read("safetyStatus");
  return {
    verdict: Verdict.nameOf(verdict),
    reasons: reasons.map(Reason.nameOf),
    restrictions: restrictions.map((mask) => namesIn(Restriction, mask)),
  };
}
