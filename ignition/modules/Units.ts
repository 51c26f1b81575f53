import { buildModule } from "@nomicfoundation/ignition-core";
import { contract } from "./bundled.ts";

export default buildModule("Units", (m) => {
  const units = contract(m, "AUFUnitRegistry");
  const assertions = contract(m, "AUFAssertionRegistry", [units]);

  return { "8454/AUFUnitRegistry": units, "8454/AUFAssertionRegistry": assertions };
});
