import type { Caller } from "../../caller.ts";
import type { Catalog, Offer } from "../../catalog/catalog.ts";
import { type WireSchemas, wireSchemasOf } from "../../catalog/schemas.ts";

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

export function describeOffer({ capability, modes }: Offer) {
  const { name, title, description, ercs, action, visibility } = capability;
  const { input, output }: Record<keyof WireSchemas, object> = wireSchemasOf(capability);
  const principal = action === "read" ? "none" : "as" in capability.input.shape ? "cell-or-caller" : "cell";
  return {
    name,
    title,
    description,
    ercs,
    action,
    visibility,
    principal,
    modes,
    inputSchema: input,
    outputSchema: output,
  };
}
