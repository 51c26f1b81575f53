import { type Address, isAddressEqual, toFunctionSelector } from "viem";
import { CellAccountAbi } from "../generated/abis/CellAccount.ts";
import { BACKING_REGISTRY } from "../standards/liveness/registries.ts";
import { artifactOf } from "../world/bundle.ts";
import type { World } from "../world/world.ts";
import { merged, type Permission, Permit, permit } from "./permissions.ts";

/** Functions by the contract that has them. */
type Functions = Partial<Record<keyof typeof WORLD_IDS, readonly string[]>>;

const WORLD_IDS = {
  IdentityRegistry: ["identity8004"],
  ReputationRegistry: ["8004/ReputationRegistry"],
  SkillToken: ["8338/SkillToken"],
  TaskToken: ["8414/TaskToken"],
  HashlockVerifier: ["8414/HashlockVerifier"],
  KYASchemeRegistry: ["8419/KYASchemeRegistry"],
  KYARegistry: ["8419/KYARegistry"],
  // Some worlds back their agent records with a second registry, in which a cell must stay alive too.
  AIDRegistry: ["8434/AIDRegistry", BACKING_REGISTRY],
  ACDFRegistry: ["8436/ACDFRegistry"],
  ARDOnchainRegistry: ["8444/ARDOnchainRegistry"],
  SwarmRegistry: ["8447/SwarmRegistry"],
  ERC8004Eligibility: ["8447/ERC8004Eligibility"],
  AUFUnitRegistry: ["8454/AUFUnitRegistry"],
  AUFAssertionRegistry: ["8454/AUFAssertionRegistry"],
  IADRFDisputeRegistry: ["8471/ADRFDisputeRegistry"],
  ADRFServiceEscrow: ["8471/ADRFServiceEscrow"],
};

/** What the operator needs for each of a cell's roles. No group can end the identity or give it away. */
const GROUPS = {
  identity: {
    IdentityRegistry: ["register", "setAgentURI"],
    AIDRegistry: ["bind", "heartbeat", "setDocumentURI", "setLivenessWindow"],
    ARDOnchainRegistry: ["register", "updateDescriptor"],
    AUFUnitRegistry: ["registerUnit", "publishVersion"],
    ERC8004Eligibility: ["declareAgent"],
  },
  standing: { KYARegistry: ["attestWithProof"] },
  issuer: { KYASchemeRegistry: ["registerScheme"], KYARegistry: ["attest", "revoke"] },
  measurer: { AUFAssertionRegistry: ["registerDescriptor", "assertStatement"] },
  witness: { IADRFDisputeRegistry: ["submitEvidence"] },
  "skills-provider": { SkillToken: ["mintSkill", "updateSkill", "setSkillURI"] },
  labour: { TaskToken: ["submitFulfillment", "settleFulfillment", "claimUnjudged", "withdrawCredit"] },
  demander: {
    TaskToken: [
      "mintTask",
      "fundTask",
      "freezeTask",
      "acceptFulfillment",
      "rejectFulfillment",
      "cancelTask",
      "releaseExpired",
      "reclaimEscrow",
    ],
    HashlockVerifier: ["commitAnswer"],
  },
  "organization-member": { SwarmRegistry: ["join", "applyToJoin", "leave"], ACDFRegistry: ["castBallot"] },
  voter: { ACDFRegistry: ["castBallot", "appeal"] },
  rater: { ReputationRegistry: ["giveFeedback"] },
  "organization-coordinator": { SwarmRegistry: ["form", "setAccount"] },
  "service-provider": { ADRFServiceEscrow: ["deliver", "settle", "release", "withdrawBalance"] },
  "service-client": {
    ADRFServiceEscrow: ["deposit", "openCall", "release", "withdrawBalance", "enact"],
    IADRFDisputeRegistry: ["file", "resolveFormal", "openJudgment"],
  },
} satisfies Record<string, Functions>;

const COMMITMENTS: Functions = {
  TaskToken: ["submitFulfillment"],
  SwarmRegistry: ["join", "applyToJoin"],
  AUFAssertionRegistry: ["assertStatement"],
  ACDFRegistry: ["castBallot"],
};

const DERISKING: Functions = {
  // Silence pays the worker, so a stopped buyer must still be able to reject.
  TaskToken: ["withdrawCredit", "reclaimEscrow", "rejectFulfillment", "cancelTask", "claimUnjudged"],
  SwarmRegistry: ["leave"],
  ADRFServiceEscrow: ["release", "withdrawBalance"],
};

/** With the de-risk calls, these are how a cell gets what it is owed or takes back its word, so closing a group leaves them open. */
const RECOURSE: Functions = {
  ADRFServiceEscrow: ["enact"],
  IADRFDisputeRegistry: ["file", "resolveFormal", "openJudgment", "submitEvidence"],
  KYARegistry: ["revoke"],
};

export type ScopeGroup = keyof typeof GROUPS;

export const SCOPE_GROUPS = Object.keys(GROUPS) as ScopeGroup[];

/** The pairs that these groups open. Those of a contract that the world lacks are left out. */
export function groupPermissions(world: Pick<World, "addresses">, groups: readonly ScopeGroup[]): Permission[] {
  return merged(groups.flatMap((group) => permissionsIn(world, GROUPS[group], Permit.open)));
}

/** The pairs to close with these groups: those that no staying group needs, and that are no way out. */
export function closablePermissions(
  world: Pick<World, "addresses">,
  closing: readonly ScopeGroup[],
  staying: readonly ScopeGroup[],
): Permission[] {
  const waysOut = [DERISKING, RECOURSE].flatMap((functions) => permissionsIn(world, functions, Permit.open));
  const kept = [...groupPermissions(world, staying), ...waysOut];
  return groupPermissions(world, closing).filter(
    (pair) => !kept.some(({ target, selector }) => target === pair.target && selector === pair.selector),
  );
}

/** What an account is born with: its groups, both classes, and the operator's top-up, which de-risking needs too. */
export function birthPermissions(
  world: Pick<World, "addresses">,
  account: Address,
  groups: readonly ScopeGroup[],
): Permission[] {
  return merged([
    ...permissionsIn(world, COMMITMENTS, Permit.commitment),
    ...groupPermissions(world, groups),
    ...permissionsIn(world, DERISKING, Permit.derisk),
    ...permit({ address: account, abi: CellAccountAbi }, ["topUpOperator"], Permit.open | Permit.derisk),
  ]);
}

/** A pair as people know it, such as `8414/TaskToken.fundTask`. A target outside the world is taken for the account. */
export function nameOfPair({ addresses }: Pick<World, "addresses">, { target, selector }: Permission): string {
  const contracts = Object.entries(WORLD_IDS).flatMap(([contractName, ids]) => ids.map((id) => ({ contractName, id })));
  const found = contracts.find(({ id }) => addresses[id] && isAddressEqual(addresses[id], target));
  const { contractName, id } = found ?? { contractName: "CellAccount", id: "account" };
  const functions = artifactOf(contractName).abi.filter((entry) => entry.type === "function");
  return `${id}.${functions.find((entry) => toFunctionSelector(entry) === selector)?.name ?? selector}`;
}

function permissionsIn({ addresses }: Pick<World, "addresses">, functions: Functions, flags: number): Permission[] {
  return Object.entries(functions).flatMap(([contractName, functionNames]) =>
    WORLD_IDS[contractName as keyof Functions].flatMap((id) => {
      const address = addresses[id];
      return address === undefined ? [] : permit({ address, abi: artifactOf(contractName).abi }, functionNames, flags);
    }),
  );
}
