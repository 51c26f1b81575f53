import { quote } from "../../formats/quote.ts";
import { isDeclaration, type Relation, type UnitDefinition } from "./definitions.ts";
import { elementId } from "./identifiers.ts";

/** The sentences whose condition holds. */
export const faultsAmong = (checks: Record<string, boolean>): string[] =>
  Object.keys(checks).filter((fault) => checks[fault]);

/** What is wrong with a definition beyond its shape. The registry reads none of it. */
export function faultsIn({ elements, relations }: UnitDefinition): string[] {
  const ids = new Set<string | undefined>(elements.map(elementId));
  return [
    ...faultsAmong({ "it lists an element twice": ids.size < elements.length }),
    ...relations.flatMap((relation) =>
      relationFaults(relation, ids).map((fault) => `a relation of the type ${quote(relation.type)} ${fault}`),
    ),
  ];
}

function relationFaults(relation: Relation, ids: ReadonlySet<string | undefined>): string[] {
  const { type, from, to, elements, share, basis } = relation;
  const declares = isDeclaration(relation);
  const ends = elements ?? [from, to];
  return faultsAmong({
    "has an end that is not its own element": ends.some((end) => !ids.has(end) && (declares || end !== "unit")),
    "has a list of elements that it may not have": elements !== undefined && (!declares || elements.length < 2),
    "has no basis": declares && !(Array.isArray(basis) && basis.length > 0),
    "does not start at the unit": type === "contains" && from !== "unit",
    "has a share that is not from 0 to 1": share !== undefined && !isShare(share),
  });
}

function isShare(share: unknown): boolean {
  if (typeof share !== "string") return false;
  const [, part, whole] = /^(\d+)\/([1-9]\d*)$/.exec(share) ?? [];
  return part && whole ? BigInt(part) <= BigInt(whole) : /^(0(\.\d+)?|1(\.0+)?)$/.test(share);
}
