import type { Caller } from "../caller.ts";
import type { GroupName } from "../groups.ts";
import type { Catalog } from "./catalog.ts";
import type { Offer } from "./permission.ts";

/** Offers follow from a caller's level and visibility and the open groups, so what is made from them is made once. */
export function fromOffers<T>(
  catalog: Catalog,
  make: (offers: Offer[]) => T,
  open?: readonly GroupName[],
): (caller: Caller) => T {
  const made = new Map<string, T>();
  return (caller) => {
    const key = `${caller.level} ${caller.visibility} ${catalog.cell.config.groups}`;
    const value = made.get(key) ?? make(catalog.offersFor(caller, open));
    made.set(key, value);
    return value;
  };
}
