import { FogaError } from "../../errors.ts";
import { isDeclaration, type Relation, type UnitDefinition, underlyingOf } from "./definitions.ts";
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

/** Each pair is looked at, so a stranger's tree may not hold positions without end. */
const MAX_POSITIONS = 2048;

/**
 * The claims among all the financial positions of a tree's definitions, with the `declarations` that they rest on.
 * `candidates` are the unresolved pairs that name the same underlying, and so are the likeliest to be one claim.
 */
export function claimsIn(definitions: readonly UnitDefinition[]) {
  const positions = definitions.flatMap(({ elements }) => elements).filter(({ kind }) => kind === "financial-position");
  const declarations = definitions.flatMap((definition) => {
    // A definition speaks only of what it lists. Otherwise a member could part or merge its neighbours' claims unseen.
    const own = new Set<string | undefined>(definition.elements.map(elementId));
    return definition.relations
      .filter((each) => isDeclaration(each) && (each.elements ?? [each.from, each.to]).every((id) => own.has(id)))
      .map((relation) => ({ relation, definition }));
  });
  const claims = groupClaims(
    positions.map(elementId),
    declarations.map(({ relation }) => relation),
  );

  const byId = Map.groupBy(positions, (position): string => elementId(position));
  const underlyings = new Map(
    claims.groups.map((group) => [
      group,
      group.flatMap((id) => byId.get(id) ?? []).flatMap((p) => underlyingOf(p) ?? []),
    ]),
  );
  const candidates = claims.unresolved.filter(([one, other]) =>
    underlyings
      .get(one)
      ?.some((a) => underlyings.get(other)?.some((b) => a.ref === b.ref && (!a.port || !b.port || a.port === b.port))),
  );
  return { ...claims, candidates, declarations };
}

/** Only equal ids and `same-claim` relations merge positions, and only `distinct-claim` relations part them. */
export function groupClaims(positions: readonly string[], relations: readonly Relation[]): Claims {
  const declared = (type: string) =>
    relations
      .filter((relation) => relation.type === type && Array.isArray(relation.basis) && relation.basis.length > 0)
      .map(({ elements, from, to }) => new Set(elements ?? [from, to]));

  let groups: ClaimGroup[] = [...new Set(positions)].map((id) => [id]);
  if (groups.length > MAX_POSITIONS) throw new FogaError(`At most ${MAX_POSITIONS} positions can be told apart.`);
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
