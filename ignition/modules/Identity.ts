import { buildModule } from "@nomicfoundation/ignition-core";
import { contract } from "./bundled.ts";

/** ERC-8004's three registries, as local stand-ins for the official ones. */
export default buildModule("Identity", (m) => {
  const identity = contract(m, "IdentityRegistry");

  return {
    identity8004: identity,
    "8004/ReputationRegistry": contract(m, "ReputationRegistry", [identity]),
    "8419/ValidationRegistry8004": contract(m, "ValidationRegistry8004", [identity]),
  };
});
