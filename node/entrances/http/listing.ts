import type { Offer } from "../../catalog/permission.ts";
import { type WireSchemas, wireSchemasOf } from "../../catalog/schemas.ts";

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
