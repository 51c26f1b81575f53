import type { Caller } from "../caller.ts";
import type { Catalog, Offer } from "./catalog.ts";

/** Offers follow from a caller's level and visibility, so what is made from them is made once for each pair. */
export function fromOffers<T>(catalog: Catalog, make: (offers: Offer[]) => T): (caller: Caller) => T {
  const made = new Map<string, T>();
  return (caller) => {
    const key = `${caller.level} ${caller.visibility}`;
    const value = made.get(key) ?? make(catalog.offersFor(caller));
    made.set(key, value);
    return value;
  };
}
