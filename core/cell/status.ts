import type { BlockRange } from "../chain/reader.ts";
import { namesIn, Reason, Restriction, Verdict } from "../standards/safety/types.ts";
import type { CellAccount } from "./contracts.ts";
import { merged, type Permission } from "./permissions.ts";

/** What the account's gate is told now, by name. The reasons and the restrictions are those of each clause in turn. */
export async function safetyOf(account: CellAccount) {
  const [verdict, reasons, restrictions] = await account.read("safetyStatus");
  return {
    verdict: Verdict.nameOf(verdict),
    reasons: reasons.map(Reason.nameOf),
    restrictions: restrictions.map((mask) => namesIn(Restriction, mask)),
  };
}

/** The allow-list and both classes, whole. The account can only be asked pair by pair, so its events name the pairs. */
export async function permissionsOf(
  account: CellAccount,
  { fromBlock }: Pick<BlockRange, "fromBlock"> = {},
): Promise<Permission[]> {
  const changes = await account.scan("PermissionsChanged", { fromBlock });
  const pairs = merged(changes.flatMap(({ args }) => args.permissions));
  const current = await Promise.all(
    pairs.map(async ({ target, selector }) => ({
      target,
      selector,
      flags: await account.read("permissionOf", [target, selector]),
    })),
  );
  return current.filter(({ flags }) => flags !== 0);
}
