import { buildModule } from "@nomicfoundation/ignition-core";
import { contract } from "./bundled.ts";
import Decisions from "./Decisions.ts";

export default buildModule("Disputes", (m) => {
  const issues = m.useModule(Decisions)["8436/ACDFRegistry"];

  const policies = contract(m, "ADRFPolicyRegistry");
  const binding = contract(m, "ADRFBindingModule", [policies]);
  const filing = contract(m, "ADRFFilingModule", [policies]);
  const resolution = contract(m, "ADRFResolutionModule", [policies]);
  const decision = contract(m, "ADRFDecisionModule", [policies]);
  const record = contract(m, "ADRFRecordModule", [policies]);
  const outcome = contract(m, "ADRFOutcomeModule", [policies]);
  const registry = contract(m, "ADRFDisputeRegistry", [
    policies,
    binding,
    filing,
    resolution,
    decision,
    record,
    outcome,
  ]);

  return {
    "8471/ADRFPolicyRegistry": policies,
    "8471/ADRFBindingModule": binding,
    "8471/ADRFFilingModule": filing,
    "8471/ADRFResolutionModule": resolution,
    "8471/ADRFDecisionModule": decision,
    "8471/ADRFRecordModule": record,
    "8471/ADRFOutcomeModule": outcome,
    "8471/ADRFDisputeRegistry": registry,
    "8471/DuplicateSettlementVerifier": contract(m, "DuplicateSettlementVerifier"),
    "8471/DeclaredVersionVerifier": contract(m, "DeclaredVersionVerifier"),
    "8471/AttestorQuorumRule": contract(m, "AttestorQuorumRule", [registry]),
    "8471/ADRFACDFBridge": contract(m, "ADRFACDFBridge", [registry, issues]),
    "8471/ADRFServiceEscrow": contract(m, "ADRFServiceEscrow", [registry]),
  };
});
