import type { UnitsContracts } from "./contracts.ts";
import type { UnitVersion } from "./identifiers.ts";
import { readUnit, type Unit } from "./units.ts";

export type UnitTree = {
  /** The root, then each version that it contains at any depth, once. */
  units: Unit[];
  /** False where a limit cut the tree short, or a definition could not be verified. */
  complete: boolean;
};

const keyOf = ({ unitId, version }: UnitVersion) => `${unitId}@${version}`;

/** Expands containment by the pinned versions. A stranger's tree can fan out without end, hence the limits. */
export async function readUnitTree(
  contracts: UnitsContracts,
  root: UnitVersion,
  { maxDepth = 16, maxLinks = 1024 } = {},
): Promise<UnitTree> {
  const units: Unit[] = [];
  const found = new Map([[keyOf(root), { ...root, depth: 0 }]]);
  let links = 0;

  // A map's iterator also visits what is added on the way, which makes this breadth first.
  for (const { depth, ...pinned } of found.values()) {
    if (depth > maxDepth || links > maxLinks) return { units, complete: false };

    const unit = await readUnit(contracts, pinned);
    units.push(unit);
    links += unit.contains.length;
    for (const child of unit.contains) {
      if (!found.has(keyOf(child))) found.set(keyOf(child), { ...child, depth: depth + 1 });
    }
  }
  return { units, complete: units.every(({ definition }) => definition !== null) };
}
