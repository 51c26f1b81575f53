import { buildModule } from "@nomicfoundation/ignition-core";
import { contract } from "./bundled.ts";

/** ERC-8436. A tender adapter is tied to one policy, so it is deployed with that policy and not with the world. */
export default buildModule("Decisions", (m) => {
  const policies = contract(m, "ACDFPolicyRegistry");
  const registry = contract(m, "ACDFRegistry", [policies]);
  return { "8436/ACDFPolicyRegistry": policies, "8436/ACDFRegistry": registry };
});
