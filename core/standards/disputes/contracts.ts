import type { Locate } from "../../chain/contract.ts";
import { ADRFACDFBridgeAbi } from "../../generated/abis/ADRFACDFBridge.ts";
import { ADRFPolicyRegistryAbi } from "../../generated/abis/ADRFPolicyRegistry.ts";
import { ADRFServiceEscrowAbi } from "../../generated/abis/ADRFServiceEscrow.ts";
import { AttestorQuorumRuleAbi } from "../../generated/abis/AttestorQuorumRule.ts";
import { DeclaredVersionVerifierAbi } from "../../generated/abis/DeclaredVersionVerifier.ts";
import { DuplicateSettlementVerifierAbi } from "../../generated/abis/DuplicateSettlementVerifier.ts";
import { IADRFDisputeRegistryAbi } from "../../generated/abis/IADRFDisputeRegistry.ts";

export const disputesContracts = (locate: Locate) => ({
  policies: locate("8471/ADRFPolicyRegistry", ADRFPolicyRegistryAbi),
  /** The router, typed by the interface that its modules implement together. */
  registry: locate("8471/ADRFDisputeRegistry", IADRFDisputeRegistryAbi),
  escrow: locate("8471/ADRFServiceEscrow", ADRFServiceEscrowAbi),
  bridge: locate("8471/ADRFACDFBridge", ADRFACDFBridgeAbi),
  versionVerifier: locate("8471/DeclaredVersionVerifier", DeclaredVersionVerifierAbi),
  duplicateVerifier: locate("8471/DuplicateSettlementVerifier", DuplicateSettlementVerifierAbi),
  quorumRule: locate("8471/AttestorQuorumRule", AttestorQuorumRuleAbi),
});

export type DisputesContracts = ReturnType<typeof disputesContracts>;
