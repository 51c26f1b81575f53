import { KINDS, kindId } from "../../../core/standards/discovery/anchors.ts";
import { BACKING_REGISTRY } from "../../../core/standards/liveness/registries.ts";

/**
 * A view, and what it must give. `to` is a contract of the world: the first of these ids that the book has.
 * `argument` is a parameter of the world, by its place in the constructor. With neither, the answer is only shown.
 */
export type Wire = { view: string; args?: unknown[]; title?: string; to?: string[]; argument?: number };

const IDENTITY = "identity8004";
const LIVENESS = "8434/AIDRegistry";
const TASKS = "8414/TaskToken";
const STANDING = "8419/KYARegistry";
const DECISIONS = "8436/ACDFRegistry";
const SWARMS = "8447/SwarmRegistry";
const DISPUTES = "8471/ADRFDisputeRegistry";
const MODULES = ["binding", "filing", "resolution", "decision", "record", "outcome"];

const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const moduleId = (name: string) => `8471/ADRF${capitalized(name)}Module`;

const party = (view: string, ...to: string[]): Wire => ({ view, to });
const parameter = (view: string, argument: number): Wire => ({ view, argument });
const shown = (view: string): Wire => ({ view });

const windows = [parameter("defaultLivenessWindow", 0), parameter("maxLivenessWindow", 1)];

/** Views of the standards' own surface, which any deployment has. */
export const WIRES: Record<string, Wire[]> = {
  [IDENTITY]: [shown("getVersion")],
  "8004/ReputationRegistry": [party("getIdentityRegistry", IDENTITY)],
  [STANDING]: [party("getSchemeRegistry", "8419/KYASchemeRegistry")],
  "8419/KYAPolicyRegistry": [party("kyaRegistry", STANDING)],
  "8419/ValidationRegistry8004": [party("getIdentityRegistry", IDENTITY)],
  "8419/KYABridge8004": [
    party("kyaRegistry", STANDING),
    party("validationRegistry", "8419/ValidationRegistry8004"),
    party("identityRegistry", IDENTITY),
    shown("owner"),
  ],
  "8419/Groth16KYAVerifierAdapter": [
    party("groth16", "8419/Groth16Verifier"),
    parameter("requiredIssuerSetRoot", 1),
    parameter("epochLength", 2),
  ],
  [LIVENESS]: windows,
  [BACKING_REGISTRY]: windows,
  [DECISIONS]: [party("policies", "8436/ACDFPolicyRegistry")],
  "8444/ARDOnchainRegistry": [
    ...KINDS.map((kind) => ({
      ...party("kindAdapter", `8444/${capitalized(kind)}Adapter`),
      args: [kindId(kind)],
      title: `kindAdapter(${kind})`,
    })),
    shown("owner"),
  ],
  "8444/AgentAdapter": [party("identityRegistry", BACKING_REGISTRY, LIVENESS)],
  "8447/AllowlistEligibility": [shown("owner")],
  "8447/ERC8004Eligibility": [party("identity", IDENTITY)],
  "8447/IdentityStateEligibility": [party("identities", LIVENESS)],
  "8447/SwarmTenderAdapter": [party("swarms", SWARMS), party("task", TASKS)],
  "8447/SwarmDecisionAdapter": [party("swarms", SWARMS), party("decisions", DECISIONS)],
  "8454/AUFUnitRegistry": [shown("unitCount")],
  "8454/AUFAssertionRegistry": [party("unitRegistry", "8454/AUFUnitRegistry")],
  "8468/ASFTaskTenderAdapter": [party("bindings", "8468/ASFBindingRegistry"), party("tasks", TASKS)],
  [DISPUTES]: [
    party("policies", "8471/ADRFPolicyRegistry"),
    ...MODULES.map((name) => party(`${name}Module`, moduleId(name))),
  ],
  "8471/ADRFACDFBridge": [party("adrf", DISPUTES), party("acdf", DECISIONS)],
  "8471/ADRFServiceEscrow": [party("adrf", DISPUTES), shown("admin"), shown("bindingId")],
  "cell/CellAccount": [
    party("safetyRegistry", "8468/ASFBindingRegistry"),
    party("identityRegistry", IDENTITY),
    party("livenessRegistry", LIVENESS),
  ],
  "cell/CellAccountFactory": [party("implementation", "cell/CellAccount")],
};

/** Views that only our build has. Layer 3 cannot see these addresses, and code runs at some of them. */
export const OWN_WIRES: Record<string, Wire[]> = {
  [SWARMS]: ["lifecycleLib", "membershipLib", "resourceLib"].map((name) => party(name, `8447/${capitalized(name)}`)),
  "8447/LifecycleLib": [party("validator", "8447/SpecValidator")],
  "8471/AttestorQuorumRule": [party("adrf", DISPUTES)],
  ...Object.fromEntries(MODULES.map((name) => [moduleId(name), [party("policies", "8471/ADRFPolicyRegistry")]])),
};
