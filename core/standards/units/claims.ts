import type { Relation, UnitDefinition } from "./definitions.ts";
import { elementId } from "./identifiers.ts";

/** The ids of the financial positions that are references to one claim. */
export type ClaimGroup = readonly string[];

export type Claims = {
  groups: ClaimGroup[];
  /** Pairs of groups that nobody has declared distinct. Each may be one claim, so they must not simply be added. */
  unresolved: [ClaimGroup, ClaimGroup][];
  /** Groups with two members that are also declared distinct. */
  contradictory: ClaimGroup[];
};

/** The claims among all the financial positions of a tree's definitions. */
export function claimsIn(definitions: readonly UnitDefinition[]): Claims {
  const positions = definitions.flatMap(({ elements }) => elements).filter(({ kind }) => kind === "financial-position");
  return groupClaims(
    positions.map(elementId),
    definitions.flatMap(({ relations }) => relations),
  );
}

/** Only equal ids and `same-claim` relations merge positions, and only `distinct-claim` relations part them. */
export function groupClaims(positions: readonly string[], relations: readonly Relation[]): Claims {
  const declared = (type: string) =>
    relations
      .filter((relation) => relation.type === type && Array.isArray(relation.basis) && relation.basis.length > 0)
      .map(({ elements, from, to }) => new Set(elements ?? [from, to]));

  let groups: ClaimGroup[] = [...new Set(positions)].map((id) => [id]);
  for (const same of declared("same-claim")) {
    const { merged, others = [] } = Object.groupBy(groups, (group) => (countIn(same, group) > 0 ? "merged" : "others"));
    if (merged !== undefined) groups = [merged.flat(), ...others];
  }

  const distinct = declared("distinct-claim");
  const pairs = groups.flatMap((one, i) => groups.slice(i + 1).map((other): [ClaimGroup, ClaimGroup] => [one, other]));
  return {
    groups,
    unresolved: pairs.filter((pair) => !distinct.some((ids) => pair.every((group) => countIn(ids, group) > 0))),
    contradictory: groups.filter((group) => distinct.some((ids) => countIn(ids, group) > 1)),
  };
}

const countIn = (ids: ReadonlySet<string | undefined>, group: ClaimGroup) => group.filter((id) => ids.has(id)).length;
