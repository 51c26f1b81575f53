import assert from "node:assert/strict";
import { numberToHex, parseAbi, toFunctionSelector, zeroHash } from "viem";
import { artifactOf } from "../../core/world/bundle.ts";
import { describePublished, published } from "../support/vectors.ts";
import { startWorld } from "../support/world.ts";

const KYA = ["KYASchemeRegistry", "KYARegistry", "KYAPolicyRegistry"];
const ASF = ["ASFSpecificationRegistry", "ASFBindingRegistry"];
const AUF = ["AUFUnitRegistry", "AUFAssertionRegistry"];
const ARD_ADAPTERS = ["SkillAdapter", "TaskAdapter", "AgentAdapter", "RegistryAdapter"];
const PROOF_ADAPTERS = ["Groth16KYAVerifierAdapter", "Groth16PredicateKYAVerifierAdapter"];
const ELIGIBILITY = ["Allowlist", "ERC8004", "IdentityState", "AssertionLevel", "Composite"].map(
  (name) => `${name}Eligibility`,
);

/** The entries of a group are spread over these contracts. */
const among = (...names) => ({ among: names });
/** No contract of ours has this group. */
const none = (reason) => ({ reason });

/** Who implements each group of an `abi.json`. A group that is not listed is the contract of its own name. */
const IMPLEMENTERS = {
  8004: {
    IIdentityRegistry: ["IdentityRegistry"],
    IReputationRegistry: ["ReputationRegistry"],
    IValidationRegistry: ["ValidationRegistry8004"],
    IERC165: ["IdentityRegistry"],
    IERC721: ["IdentityRegistry"],
    IERC721Metadata: ["IdentityRegistry"],
    OfficialIdentityExtras: ["IdentityRegistry"],
    OfficialErrors: { ...among("IdentityRegistry"), except: ["InvalidInitialization", "OwnableUnauthorizedAccount"] },
    OfficialProxySurface: none("ours is no proxy and has no owner"),
    Identity8004StubExtras: none("ours follows the official registry, not the stand-in"),
  },
  8338: {
    ISkillToken: ["SkillToken"],
    IOnchainSkillDocument: ["SkillToken"],
    IERC165: ["SkillToken"],
    IERC721: ["SkillToken"],
    IERC721Metadata: ["SkillToken"],
    SkillTokenExtras: ["SkillToken"],
  },
  8414: {
    ITaskToken: ["TaskToken"],
    ITaskTender: ["TaskToken"],
    IOnchainTaskDocument: ["TaskToken"],
    IERC165: ["TaskToken", "HashlockVerifier"],
    IERC721: ["TaskToken"],
    IERC721Metadata: ["TaskToken"],
    TaskTokenExtras: ["TaskToken"],
    ITaskVerifier: ["HashlockVerifier"],
  },
  8419: {
    IKYASchemeRegistry: ["KYASchemeRegistry"],
    IKYARegistry: ["KYARegistry"],
    IKYAPolicyRegistry: ["KYAPolicyRegistry"],
    IKYAPolicyEvaluator: ["KYAPolicyRegistry"],
    IKYAVerifier: PROOF_ADAPTERS,
    IERC165: KYA,
    KYAErrors: among(...KYA, "KYAErrors"),
    KYARegistryExtras: ["KYARegistry"],
    KYAPolicyRegistryExtras: ["KYAPolicyRegistry"],
    IKYABridge8004View: ["KYABridge8004"],
    Groth16PredicateVerifier: ["Groth16Verifier"],
  },
  8434: {
    IAIDRegistry: ["AIDRegistry"],
    IERC165: ["AIDRegistry"],
    AIDErrors: ["AIDRegistry"],
    AIDRegistryExtras: ["AIDRegistry"],
    ERC8004IdentityAsUsedByAID: ["IdentityRegistry"],
  },
  8436: {
    IACDFPolicyRegistry: ["ACDFPolicyRegistry"],
    IACDFRegistry: ["ACDFRegistry"],
    TaskTenderCalledByAdapter: ["TaskToken"],
  },
  8444: {
    IARDOnchainRegistry: ["ARDOnchainRegistry"],
    IARDKindAdapter: ARD_ADAPTERS,
    ARDOnchainRegistryExtras: ["ARDOnchainRegistry"],
    ...Object.fromEntries(ARD_ADAPTERS.map((name) => [`${name}Extras`, [name]])),
    ViewsTheAdaptersCall: among("SkillToken", "TaskToken", "AIDRegistry"),
  },
  8447: {
    ISwarmRegistry: ["SwarmRegistry"],
    IEligibility: ELIGIBILITY,
    ISwarmAccount: ["SwarmAccount"],
    IResourceAdapter: ["IResourceAdapter"],
    ERC8004EligibilityLaterRevision: ["ERC8004Eligibility"],
    TaskTenderCalledByAdapter: ["TaskToken"],
    RegistriesCalledByModules: among("IdentityRegistry", "AIDRegistry", "KYARegistry"),
  },
  8454: {
    IAUFUnitRegistry: ["AUFUnitRegistry"],
    IAUFAssertionRegistry: ["AUFAssertionRegistry"],
    IERC165: AUF,
    AUFAssertionRegistryExtras: ["AUFAssertionRegistry"],
    AUFErrors: among(...AUF),
  },
  8468: {
    IASFSpecificationRegistry: ["ASFSpecificationRegistry"],
    IASFBindingRegistry: ["ASFBindingRegistry"],
    IERC165: ASF,
    ASFGateErrors: ["CellAccount"],
  },
  8471: {
    IADRFPolicyRegistry: ["ADRFPolicyRegistry"],
    IADRFDisputeRegistry: among(
      "ADRFDisputeRegistry",
      "ADRFBindingModule",
      "ADRFFilingModule",
      "ADRFResolutionModule",
      "ADRFDecisionModule",
      "ADRFRecordModule",
      "ADRFOutcomeModule",
    ),
    IADRFObligationSource: ["ADRFServiceEscrow"],
    IADRFExecutor: ["ADRFServiceEscrow"],
    ISettlementLedger: ["ADRFServiceEscrow"],
    IADRFVerifier: ["DuplicateSettlementVerifier", "DeclaredVersionVerifier"],
    IADRFEvidenceRule: ["AttestorQuorumRule"],
    IADRFJudgmentMethod: ["ADRFACDFBridge"],
    ADRFDisputeRegistryRouter: among("ADRFDisputeRegistry", "ADRFFilingModule"),
  },
};

/** Their standards ask no ERC-165 answer of these modules. */
const UNDECLARED = ["IKYAVerifier", "IARDKindAdapter", "IEligibility"];

/** What a caller depends on: types, struct fields, which arguments are indexed, and whether a call writes or pays. */
function wireFormOf({ type, name = "", inputs = [], outputs = [], stateMutability = "" }) {
  const typeOf = ({ type, components, indexed }) =>
    (components
      ? `(${components.map((field) => `${typeOf(field)} ${field.name}`)})${type.slice("tuple".length)}`
      : type) + (indexed ? " indexed" : "");
  return `${type} ${name}(${inputs.map(typeOf)}) ${stateMutability.replace("pure", "view")} (${outputs.map(typeOf)})`;
}

const interfaceIdOf = (functions) =>
  numberToHex(
    functions.reduce((id, entry) => id ^ BigInt(toFunctionSelector(entry)), 0n),
    { size: 4 },
  );

describePublished("the published ABIs", () => {
  let chain, deployed;
  before(async () => {
    const started = await startWorld();
    chain = started.chain;
    deployed = new Map(Object.values(started.book.contracts).map(({ contract, address }) => [contract, address]));
  });

  const supports = (contract, id) =>
    chain.reader
      .call({ to: deployed.get(contract), data: `0x01ffc9a7${id.slice(2).padEnd(64, "0")}` })
      .then((answer) => answer !== zeroHash);

  for (const [erc, implementers] of Object.entries(IMPLEMENTERS)) {
    const { structs, interfaces } = published(erc, "abi.json");

    for (const [group, { interfaceId, abi }] of Object.entries(interfaces)) {
      const ours = implementers[group] ?? [group];
      if (ours.reason) continue;
      const entries = parseAbi([...structs, ...abi]).filter(({ name }) => !ours.except?.includes(name));
      const candidates = ours.among ? [ours.among] : ours.map((name) => [name]);

      it(`ERC-${erc} ${group} is in the compiled ABI of ${candidates.flat().join(", ")} (WLD-1)`, () => {
        for (const names of candidates) {
          const forms = names.flatMap((name) => artifactOf(name).abi.map(wireFormOf));
          // A view serves wherever a function may write.
          const compiled = new Set([...forms, ...forms.map((form) => form.replace(") view (", ") nonpayable ("))]);
          assert.deepEqual(
            entries.map(wireFormOf).filter((entry) => !compiled.has(entry)),
            [],
            `missing from ${names}`,
          );
        }
      });

      if (interfaceId === null) continue;
      it(`ERC-${erc} ${group} has the id ${interfaceId} in our source and on chain (WLD-2)`, async () => {
        // OpenZeppelin's interfaces are not in the bundle; the contracts that declare them show their ids.
        if (!/^IERC(165|721)/.test(group)) {
          const functions = artifactOf(group).abi.filter(({ type }) => type === "function");
          // The drafts differ on whether `supportsInterface` counts toward an id.
          const own = functions.filter(({ name }) => name !== "supportsInterface");
          assert.ok([own, functions].map(interfaceIdOf).includes(interfaceId), `ours is ${interfaceIdOf(own)}`);
        }
        if (UNDECLARED.includes(group)) return;
        for (const [contract] of candidates.filter(([name]) => deployed.has(name))) {
          assert.deepEqual(
            [await supports(contract, interfaceId), await supports(contract, "0xffffffff")],
            [true, false],
            contract,
          );
        }
      });
    }
  }
});
