import type { Hex } from "viem";
import { atomically, type CellStore } from "../../core/store/store.ts";

/** A skill whose token the cell minted. `name` is its folder's and its manifest's. */
export type HeldSkill = {
  name: string;
  /** The manifest's version. The token counts its own versions from 1. */
  skillVersion: string;
  summary: string;
  tokenId: bigint;
  recordId: Hex;
  mdHash: Hex;
  packageHash: Hex;
  /** From version 2 on. It is part of the package, so the files cannot be packed again without it. */
  previousPackageHash?: Hex;
  /** Whether the cell takes tenders for it. */
  offered: boolean;
  /** The wei that its record asks for a run. */
  price?: bigint;
  /** It is some release of a skill that comes with FOGA, unedited, so a later release may take its place. */
  isShipped?: boolean;
};

const FACT = "skills";

/** In the order of their tokens. */
export const heldSkills = async (store: CellStore) => (await store.facts.get<HeldSkill[]>(FACT)) ?? [];

export const offeredSkills = async (store: CellStore) => (await heldSkills(store)).filter(({ offered }) => offered);

export const findHeld = async (store: CellStore, name: string) =>
  (await heldSkills(store)).find((held) => held.name === name);

/** Adds a skill, or replaces the one of its name. */
export function saveHeld(store: CellStore, skill: HeldSkill): Promise<HeldSkill> {
  return atomically(store, async (within) => {
    const others = (await heldSkills(within)).filter(({ name }) => name !== skill.name);
    await within.facts.set(
      FACT,
      [...others, skill].sort((a, b) => Number(a.tokenId - b.tokenId)),
    );
    return skill;
  });
}

/** Changes part of a held skill. A withdrawal and an update may end together, and neither undoes the other. */
export const amendHeld = (store: CellStore, known: HeldSkill, changes: Partial<HeldSkill>) =>
  atomically(store, async (within) =>
    saveHeld(within, { ...known, ...(await findHeld(within, known.name)), ...changes }),
  );

/** Takes these as the cell's skills if it knows of none, and is not minting its first. Of two of a name, the later. */
export function adoptHeld(store: CellStore, skills: readonly HeldSkill[]): Promise<boolean> {
  return atomically(store, async (within) => {
    const isMinting = (await within.jobs.open()).some(({ kind }) => kind === "skill_mint");
    if (isMinting || (await heldSkills(within)).length > 0) return false;
    for (const skill of skills) await saveHeld(within, skill);
    return true;
  });
}
