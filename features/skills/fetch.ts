import type { Address, Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import { quote } from "../../core/formats/quote.ts";
import { checkSize, LIMITS } from "../../core/packages/files.ts";
import { digestIn } from "../../core/packages/objects.ts";
import { commitmentIn, decodeSkillRoot, openSkill, type SkillPackage } from "../../core/packages/skill.ts";
import { takingTurns } from "../../core/turns.ts";
import type { Cell } from "../../node/cell.ts";
import { fetchContent } from "../content/content.ts";
import { skillTokensWith } from "./tokens.ts";

/** Anyone can mint a token over any package, so only the first few that name it are asked. */
const MAX_SOURCES = 4;
const FETCHES_AT_ONCE = 6;
/** A server that trickles out thousands of objects must not hold a judge past its window. */
const PATIENCE_MS = 120_000;

/** The package whose root is at this URL. Its other objects lie beside the root, each under its hash. */
export async function fetchPackage(cell: Cell, packageHash: Hex, rootUrl: string): Promise<SkillPackage> {
  if (!/^https?:\/\//i.test(rootUrl) || !URL.canParse(rootUrl)) {
    throw new FogaError(`The package's URI, ${quote(rootUrl)}, is not one that a node serves.`, {
      next: "Its holder sets runtime.http.publicUrl, then calls skill_update.",
    });
  }

  const objects = new Map<Hex, Uint8Array>();
  let deadline = Date.now() + PATIENCE_MS;
  let totalBytes = 0;
  async function add(digest: Hex, maxBytes?: number): Promise<void> {
    const timeoutMs = deadline - Date.now();
    if (timeoutMs <= 0) throw new FogaError(`The package was not fetched within ${PATIENCE_MS / 1000} s.`);
    const bytes = await fetchContent(cell, new URL(digest, rootUrl).href, digest, { timeoutMs, maxBytes });
    totalBytes += bytes.length;
    checkSize(objects.size, totalBytes);
    objects.set(digest, bytes);
  }

  await add(packageHash, LIMITS.rootBytes);
  const commitment = commitmentIn(objects, packageHash);
  const { links, confidentiality } = decodeSkillRoot(objects, commitment);
  const digests = new Set([...links.values(), ...(confidentiality ? [confidentiality] : [])].map(digestIn));

  const inTurn = takingTurns(FETCHES_AT_ONCE);
  await Promise.all([...digests].map((digest) => inTurn(() => add(digest)))).finally(() => {
    // After one failure the others need not be asked for.
    deadline = 0;
  });
  return openSkill(objects, commitment);
}

/**
 * Any version of anyone's skill, from a node whose token has committed to it. Every byte is checked against the hash.
 * `holder`, such as the cell that did the work, is asked first.
 */
export async function fetchSkill(cell: Cell, wanted: { packageHash: Hex; holder?: Address }): Promise<SkillPackage> {
  const { packageHash } = wanted;
  await cell.follower.current();
  const tokens = await skillTokensWith(cell.store.db, { ...wanted, limit: MAX_SOURCES });
  const failures: FogaError[] = [];
  for (const uri of new Set(tokens.map(({ skillURI }) => skillURI))) {
    try {
      return await fetchPackage(cell, packageHash, uri);
    } catch (error) {
      if (!(error instanceof FogaError)) throw error;
      failures.push(error);
    }
  }
  throw failures[0] ?? new FogaError(`No skill token has committed to the package ${packageHash}.`);
}
