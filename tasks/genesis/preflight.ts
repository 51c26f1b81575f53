import { isAddressEqual } from "viem";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { backingRegistry } from "../../core/standards/liveness/registries.ts";
import type { Store } from "../../core/store/store.ts";
import type { Book } from "../../core/world/book.ts";
import { connectWorld } from "../../core/world/world.ts";
import { ownKeys } from "../../node/keys/proving.ts";
import { feeFloorIn } from "./budget.ts";
import { checkedOrigin, refuseIncomplete } from "./origin.ts";
import { GENESIS_CELL } from "./records.ts";
import { roleKeys } from "./roles.ts";
import { type Step, stepsAfter } from "./steps.ts";
import { termsOn, waitsOf } from "./terms.ts";
import { shortfallOf, surveyFunds } from "./treasury.ts";

export type Preflight = Awaited<ReturnType<typeof preflightGenesis>>;

/** What a genesis with this store would meet from where it stands to `until`. It only reads. */
export async function preflightGenesis(chain: Chain, book: Book, store: Store, until: Step) {
  const keys = roleKeys(chain.isDevelopment);
  const world = connectWorld(book, chain.reader);
  refuseIncomplete(book);

  const problems: FogaError[] = [];
  async function noting<T>(look: () => T | Promise<T>): Promise<T | null> {
    try {
      return await look();
    } catch (error) {
      if (!(error instanceof FogaError)) throw error;
      problems.push(error);
      return null;
    }
  }
  await noting(() => checkedOrigin(chain, world, keys, store));
  const provingKeys = chain.isDevelopment ? "the development keys" : await noting(() => ownKeys().folder);

  const steps = stepsAfter(await store.cell(GENESIS_CELL).facts.get<Step>("completed"), until);
  const purse = { chain, world, keys, feeFloor: feeFloorIn() };
  const funds = await surveyFunds(purse, steps);
  const shortfall = shortfallOf(purse, funds.treasury);
  if (shortfall) problems.push(shortfall);

  const admin = await world.disputes.escrow.read("admin");
  return {
    worldId: world.id,
    chainId: chain.id,
    steps,
    ...funds,
    escrow: { admin, isOurs: isAddressEqual(admin, keys.W.address) },
    backingRegistry: backingRegistry(world)?.address ?? null,
    provingKeys,
    waits: chain.isDevelopment ? [] : waitsOf(termsOn(chain)).filter(({ step }) => steps.includes(step)),
    problems: problems.map(({ message, next }) => ({ message, next })),
  };
}
