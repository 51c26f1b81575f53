import { cellAddress } from "../../core/cell/creation.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import type { Origin, Store } from "../../core/store/store.ts";
import type { Book } from "../../core/world/book.ts";
import type { World } from "../../core/world/world.ts";
import { PROGRAM } from "../invocation.ts";
import { missingFrom } from "../world/missing.ts";
import type { RoleKeys } from "./roles.ts";
import { STORY_VERSION } from "./story.ts";

/** What a store belongs to, as far as can be said without the world's contracts. */
export const storyOrigin = async (chain: Chain, worldId = "none"): Promise<Origin> => ({
  ...(await chain.origin()),
  "story version": STORY_VERSION,
  world: worldId,
});

/** All that a store belongs to. Refuses a store of other keys, and a new store where these keys have played already. */
export async function checkedOrigin(chain: Chain, world: World, keys: RoleKeys, store: Store): Promise<Origin> {
  const accountOf = (cell: "A" | "B" | "C") => cellAddress(world.cell, keys[`owner.${cell}`].address);
  const origin = {
    ...(await storyOrigin(chain, world.id)),
    "cell A": accountOf("A"),
    "cell B": accountOf("B"),
    "cell C": accountOf("C"),
  };
  await store.assertOrigin(origin);

  const isNewStore = (await store.origin()).world === undefined;
  if (!isNewStore || (await chain.reader.code(accountOf("A"))) === "0x") return origin;
  throw new FogaError(`The genesis has already run on ${world.id} with these keys, and with another store.`, {
    next: "Name that run's store with --store, or start again on a new chain or world.",
  });
}

/** The story would reach a missing contract only after much had been paid for. */
export function refuseIncomplete({ worldId, contracts }: Book): void {
  const missing = missingFrom(contracts);
  if (missing.length === 0) return;
  throw new FogaError(`The world ${worldId} has no ${missing.join(", ")}.`, {
    next: `Add what it lacks with \`${PROGRAM} world deploy\`.`,
  });
}
