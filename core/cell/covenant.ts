import type { Address } from "viem";
import { accountRef } from "../formats/references.ts";
import { bindingInputOf } from "../standards/safety/binding.ts";
import { scopeKeyOf, subjectKeyOf } from "../standards/safety/identifiers.ts";
import type { ParametersDocument, SpecificationDocument } from "../standards/safety/schema.ts";
import {
  type BindingInput,
  Combinator,
  type Requirement,
  Right,
  type SpecificationPin,
} from "../standards/safety/types.ts";

const INTERVENTION = "asf:profile:governance/intervention@1";
const CELL_ACCOUNT = "x:foga:cell-account@1";

/** The ERC-8468 specification that every cell binds itself to. */
export const CELL_SPECIFICATION = {
  asf: "1.0",
  kind: "safety-specification",
  name: "FOGA-Cell-v1",
  version: 1,
  protects: [
    { domain: "assets-economic", roles: ["principal", "counterparty"] },
    { domain: "control-rules", roles: ["principal"] },
  ],
  applicability: { subjects: ["a FOGA cell account"] },
  constraints: [
    {
      id: "aid-active",
      profile: CELL_ACCOUNT,
      family: "identity-authority",
      statement: "The cell makes a commitment only while its ERC-8434 anchor is ACTIVE.",
      scope: "action",
      enforcedBy: ["account"],
    },
    {
      id: "honor-stop",
      profile: INTERVENTION,
      family: "governance-accountability",
      statement: "Each call obeys the guardian's stop, whichever binding the cell presents.",
      scope: "state",
      enforcedBy: ["account", "registry"],
    },
    {
      id: "derisk-open",
      profile: INTERVENTION,
      family: "assets-economic",
      statement: "Under derisk-only the cell can reduce its exposure. Its owner can always recover its funds.",
      scope: "action",
      enforcedBy: ["account"],
    },
    {
      id: "attribution",
      profile: CELL_ACCOUNT,
      family: "identity-authority",
      statement: "Only the account's calls are the cell's acts.",
      scope: "action",
      enforcedBy: ["account"],
    },
  ],
  authority: {
    whoMayAdopt: ["the account, for its owner"],
    whoMayEnforce: ["the guardian"],
    authorityBasis: ["ownership"],
  },
  evidence: [{ id: "account-events", kind: "runtime-log", binds: ["subject", "action"] }],
  enforcement: {
    channels: [
      {
        id: "account",
        description: "The account's gate.",
        location: "account",
        coverage: "full",
        knownBypasses: ["a key acting in its own name"],
      },
      { id: "registry", description: "The binding registry's stops.", location: "contract", coverage: "full" },
    ],
  },
  failureHandling: { unknown: "refuse", denied: "refuse", dependencyFailure: "refuse" },
  remedies: {
    suspensionModes: ["no-new-risk", "derisk-only", "full-stop"],
    reversibility: "reversible",
    recovery: "the guardian resumes, or the owner replaces it after a public delay",
  },
  profiles: { required: [INTERVENTION, CELL_ACCOUNT] },
} satisfies SpecificationDocument;

type Covenant = { chainId: number; account: Address; guardian: Address; specification: SpecificationPin };

/** The account's binding of itself, which its guardian may suspend and resume. */
export function cellBinding(covenant: Covenant): BindingInput {
  return bindingInputOf(cellParameters(covenant), {
    specRegistry: covenant.specification.registry,
    interveners: [{ account: covenant.guardian, rights: Right.suspend | Right.resume }],
  });
}

/** The requirement that only such a binding of this account meets. */
export function requirementFor(account: Address, binding: BindingInput): Requirement {
  const { specRegistry, specId, version, subjectKey, scopeKey, enforcement, interveners } = binding;
  const clause = {
    specRegistry,
    specId,
    versions: [version],
    adopter: account,
    subjectKey,
    scopeKey,
    enforcement,
    interveners,
  };
  return { combinator: Combinator.All, k: 0, clauses: [clause] };
}

/** It leaves the guardian to the binding itself, so that it stays true when the guardian is replaced. */
function cellParameters({ chainId, account, specification }: Covenant): ParametersDocument {
  const ref = accountRef(chainId, account);
  const { registry, specId, version, contentHash } = specification;
  return {
    asf: "1.0",
    kind: "safety-binding",
    adopter: { ref },
    subject: { ref, key: subjectKeyOf(ref) },
    scope: { object: { ref }, key: scopeKeyOf({ ref }) },
    specification: { registry: accountRef(chainId, registry), specId, version, contentHash },
    parameters: { [INTERVENTION]: { allowedModes: CELL_SPECIFICATION.remedies.suspensionModes }, [CELL_ACCOUNT]: {} },
    authorityBasis: [{ kind: "self-adoption", ref }],
    mechanisms: CELL_SPECIFICATION.enforcement.channels.map(({ id, location, coverage }) => ({
      channel: id,
      location,
      coverage,
    })),
  };
}
