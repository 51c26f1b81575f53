import { FogaError } from "../../core/errors.ts";

/** What an `--only` list names. Each of its words must be one of some item's names, in any letter case. */
export function only<Item>(items: Item[], list: string, namesOf: (item: Item) => string[], next: string): Item[] {
  const words = list.trim().split(/\s*,\s*|\s+/);
  const isNamed = (item: Item, word: string) => namesOf(item).some((name) => name.toLowerCase() === word.toLowerCase());

  const stray = words.find((word) => !items.some((item) => isNamed(item, word)));
  if (stray !== undefined) throw new FogaError(`--only names "${stray}", and there is no such contract.`, { next });
  return items.filter((item) => words.some((word) => isNamed(item, word)));
}
