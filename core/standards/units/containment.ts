import type { UnitsContracts } from "./contracts.ts";
import { relatedElements } from "./definitions.ts";
import { faultsAmong, faultsIn } from "./faults.ts";
import { pinnedBy, type UnitVersion } from "./identifiers.ts";
import { readUnit, type Unit } from "./units.ts";

type UnitTree = {
  /** The root, then each version that it contains at any depth, once. */
  units: (Unit & { faults: string[] })[];
  /** False where a limit cut the tree short, or a definition could not be verified or has faults. */
  complete: boolean;
};

const keyOf = ({ unitId, version }: UnitVersion) => `${unitId}@${version}`;

/** Expands containment by the pinned versions. A stranger's tree can fan out without end, hence the limits. */
export async function readUnitTree(
  contracts: UnitsContracts,
  root: UnitVersion,
  { maxDepth = 16, maxLinks = 1024 } = {},
): Promise<UnitTree> {
  const units: UnitTree["units"] = [];
  const found = new Map([[keyOf(root), { ...root, depth: 0 }]]);
  let links = 0;

  // A map's iterator also visits what is added on the way, which makes this breadth first.
  for (const { depth, ...pinned } of found.values()) {
    if (depth > maxDepth || links > maxLinks) return { units, complete: false };

    const unit = await readUnit(contracts, pinned);
    units.push({ ...unit, faults: faultsOf(contracts, unit) });
    links += unit.contains.length;
    for (const child of unit.contains) {
      if (!found.has(keyOf(child))) found.set(keyOf(child), { ...child, depth: depth + 1 });
    }
  }
  return { units, complete: units.every(({ definition, faults }) => definition !== null && faults.length === 0) };
}

function faultsOf({ registry }: UnitsContracts, { definition, contains }: Unit): string[] {
  if (definition === null) return [];

  const stated = relatedElements(definition, "contains")
    .map(({ ref }) => pinnedBy(ref, registry.reader.chainId, registry.address))
    .map((pinned) => pinned && keyOf(pinned));
  const disputed = new Set(stated).symmetricDifference(new Set(contains.map(keyOf)));
  return [...faultsIn(definition), ...faultsAmong({ "the chain has it contain other units": disputed.size > 0 })];
}
