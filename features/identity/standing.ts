import type { Address, Hex } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { readStanding } from "../../core/standards/standing/assertions.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import type { World } from "../../core/world/world.ts";
import { read } from "../../node/capability.ts";
import { address, hash, integer } from "../../node/fields.ts";

type Trust = { schemeId: Hex; issuers: readonly Address[] };

export const standingView = z.object({
  level: z.number().describe("0 without a current attestation"),
  expiresAt: integer.describe("Unix time, or 0 for no end"),
  assertionId: hash.nullable(),
});

/** The highest level that one of these issuers gives an account now. */
export async function standingOf(world: World, account: Address, { schemeId, issuers }: Trust) {
  const assertions = await readStanding(world.standing, accountSubject(world.chainId, account), schemeId, issuers);
  const [best] = assertions.toSorted((a, b) => b.level - a.level);
  return { level: best?.level ?? 0, expiresAt: best?.expiresAt ?? 0n, assertionId: best?.assertionId ?? null };
}

export const kyaCheck = read({
  name: "kya_check",
  title: "Check standing",
  description:
    "The level that trusted issuers attest for an address now, and whether it is enough. Use it before relying on " +
    "a stranger. The scheme and the issuers are this cell's own unless you name others.",
  ercs: [8419],
  visibility: "public",
  input: z.strictObject({
    address: address.describe("The account to check"),
    schemeId: hash.optional().describe("The ERC-8419 scheme"),
    issuers: z.array(address).min(1).max(16).optional().describe("Whose attestations count"),
    minLevel: z.int().min(1).max(255).default(1).describe("The level that is enough"),
  }),
  output: standingView.extend({ meets: z.boolean() }),

  async read({ address, minLevel, ...given }, { cell: { config, chain, world } }) {
    const { schemeId, issuers } = { ...config.identity.standing, ...given };
    if (schemeId === undefined || issuers === undefined) {
      throw new FogaError("This cell trusts no standing scheme of its own.", { next: "Give schemeId and issuers." });
    }
    await chain.pin.poll();
    const standing = await standingOf(world, address, { schemeId, issuers });
    return { ...standing, meets: standing.level >= minLevel };
  },
});
