import { buildModule } from "@nomicfoundation/ignition-core";
import { contract, library } from "./bundled.ts";

/** The two ERC-8468 registries. */
export default buildModule("Safety", (m) => {
  const libraries = { ASFEvaluation: library(m, "ASFEvaluation"), ASFLifecycle: library(m, "ASFLifecycle") };

  return {
    "8468/ASFEvaluation": libraries.ASFEvaluation,
    "8468/ASFLifecycle": libraries.ASFLifecycle,
    "8468/ASFSpecificationRegistry": contract(m, "ASFSpecificationRegistry"),
    "8468/ASFBindingRegistry": contract(m, "ASFBindingRegistry", [], { libraries }),
  };
});
