import { type Hex, numberToHex, toFunctionSelector } from "viem";
import { artifactOf } from "./bundle.ts";

/** For each standard, its contracts that answer ERC-165 and the other interfaces that they must declare. */
export const DECLARED: Record<string, Record<string, string[]>> = {
  8004: { IdentityRegistry: ["IERC721"] },
  8338: { SkillToken: ["IERC721", "ISkillToken", "IOnchainSkillDocument"] },
  8414: {
    TaskToken: ["IERC721", "ITaskToken", "ITaskTender", "IOnchainTaskDocument"],
    HashlockVerifier: ["ITaskVerifier"],
  },
  8419: {
    KYASchemeRegistry: ["IKYASchemeRegistry"],
    KYARegistry: ["IKYARegistry"],
    KYAPolicyRegistry: ["IKYAPolicyRegistry", "IKYAPolicyEvaluator"],
  },
  8434: { AIDRegistry: ["IAIDRegistry"] },
  8436: { ACDFPolicyRegistry: ["IACDFPolicyRegistry"], ACDFRegistry: ["IACDFRegistry"] },
  8444: { ARDOnchainRegistry: ["IARDOnchainRegistry"] },
  8447: { SwarmRegistry: ["ISwarmRegistry"], SwarmTenderAdapter: [], SwarmDecisionAdapter: [] },
  8454: { AUFUnitRegistry: ["IAUFUnitRegistry"], AUFAssertionRegistry: ["IAUFAssertionRegistry"] },
  8468: { ASFSpecificationRegistry: ["IASFSpecificationRegistry"], ASFBindingRegistry: ["IASFBindingRegistry"] },
  8471: {
    ADRFPolicyRegistry: ["IADRFPolicyRegistry"],
    ADRFDisputeRegistry: ["IADRFDisputeRegistry"],
    DuplicateSettlementVerifier: ["IADRFVerifier"],
    DeclaredVersionVerifier: ["IADRFVerifier"],
    AttestorQuorumRule: ["IADRFEvidenceRule"],
    ADRFACDFBridge: ["IADRFJudgmentMethod"],
    ADRFServiceEscrow: ["IADRFObligationSource", "IADRFExecutor", "ISettlementLedger"],
  },
  cell: { CellAccount: [] },
};

/** Their standard publishes no id, so a contract that does not declare the one we compute may still be right. */
export const UNPUBLISHED = ["IADRFExecutor", "ISettlementLedger"];

/** OpenZeppelin's interfaces are not in the bundle. */
const BORROWED: Record<string, Hex> = { IERC165: "0x01ffc9a7", IERC721: "0x80ac58cd" };

/** The XOR of an interface's selectors. It counts `supportsInterface` where the interface's source has it. */
function interfaceIdOf(name: string): Hex {
  const functions = artifactOf(name).abi.filter((entry) => entry.type === "function");
  const id = functions.reduce((sum, entry) => sum ^ BigInt(toFunctionSelector(entry)), 0n);
  return numberToHex(id, { size: 4 });
}

/** The ERC-165 ids of a standard's interfaces, by name. */
export function interfaceIdsOf(standard: string): Record<string, Hex> {
  const names = new Set(["IERC165", ...Object.values(DECLARED[standard] ?? {}).flat()]);
  return Object.fromEntries([...names].map((name) => [name, BORROWED[name] ?? interfaceIdOf(name)]));
}
