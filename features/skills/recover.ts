import { parseEther } from "viem";
import { z } from "zod";
import { readRecord } from "../../core/standards/discovery/records.ts";
import type { Cell } from "../../node/cell.ts";
import { findIdentity } from "../birth/identity.ts";
import { adoptHeld, type HeldSkill, heldSkills } from "./held.ts";
import { skillName } from "./packages.ts";
import { serveHeld } from "./serve.ts";
import { type IndexedSkill, skillTokensOf } from "./tokens.ts";

const MAX_TOKENS = 500;

const Described = z.object({
  displayName: skillName,
  version: z.string(),
  description: z.string(),
  "value:terms": z.object({ price: z.object({ amount: z.string().regex(/^\d+(\.\d+)?$/) }) }).optional(),
});

/** Brings back what a lost store or a migration has left behind: the list of skills, and the packages to serve. */
export async function restoreSkills(cell: Cell): Promise<void> {
  // A command of the owner or the guardian may be an emergency, which must not wait for a first reading of the chain.
  const { owner, guardian, operator } = cell.keys;
  if ((owner || guardian) && !operator) return;
  // A store that does not know the cell stays empty, so that a backup can still be restored into it.
  if ((await findIdentity(cell.store)) === undefined) return;

  await recoverHeld(cell);
  for (const held of await heldSkills(cell.store)) await serveHeld(cell, held);
}

/**
 * Fills a store that knows of no skill from the chain. They come back withdrawn, since the chain does not say which
 * were offered, and work must not start on a skill that its operator had stopped.
 */
async function recoverHeld(cell: Cell): Promise<void> {
  const { store, world, address, follower, log } = cell;
  if ((await heldSkills(store)).length > 0 || world.addresses["8338/SkillToken"] === undefined) return;
  if ((await world.skills.token.read("balanceOf", [address])) === 0n) return;

  await follower.current();
  const tokens = await skillTokensOf(store.db, { holder: address, fromBlock: 0, limit: MAX_TOKENS });
  const found = (await Promise.all(tokens.map((token) => heldOf(cell, token)))).filter((held) => held !== undefined);

  if (found.length > 0 && (await adoptHeld(store, found))) {
    log.warn({ skills: found.map(({ name }) => name) }, "Skills were read back from the chain, and await skill_offer");
  }
}

async function heldOf({ world, address }: Cell, token: IndexedSkill): Promise<HeldSkill | undefined> {
  const { tokenId, mdHash, packageHash, earlier } = token;
  const record = token.record && (await readRecord(world.discovery, token.record.recordId));
  const { data } = Described.safeParse(record?.descriptor);
  // Anyone can hand the cell a token. Only the cell itself can have described one.
  if (record?.attestor !== address || !data) return undefined;

  const { displayName: name, version: skillVersion, description: summary, "value:terms": terms } = data;
  const release = {
    mdHash,
    packageHash,
    previousPackageHash: earlier?.at(-1),
    price: terms && parseEther(terms.price.amount),
  };
  return { name, skillVersion, summary, tokenId, recordId: record.recordId, ...release, offered: false };
}
