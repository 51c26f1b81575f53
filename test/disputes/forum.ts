import assert from "node:assert/strict";
import {
  encodeAbiParameters,
  encodeFunctionData,
  encodeFunctionResult,
  getAbiItem,
  keccak256,
  parseAbiParameters,
  parseEventLogs,
  toFunctionSelector,
  zeroHash,
} from "viem";
import { Contract } from "../../core/chain/contract.ts";
import { keccakText } from "../../core/formats/json.ts";
import { decisionsContracts } from "../../core/standards/decisions/contracts.ts";
import { readCase, readFinding, readRuling } from "../../core/standards/disputes/cases.ts";
import { disputesContracts } from "../../core/standards/disputes/contracts.ts";
import { EffectCategory, OnUndetermined, QuestionType, Value } from "../../core/standards/disputes/enums.ts";
import { RESULT_PROFILE_V1 } from "../../core/standards/disputes/identifiers.ts";
import { artifactOf } from "../../core/world/bundle.ts";
import Disputes from "../../ignition/modules/Disputes.ts";
import { rewindAfterEach, startChain } from "../support/chain.ts";

export const id = keccakText;
export const hashOf = (types, ...values) => keccak256(encodeAbiParameters(parseAbiParameters(types), values));
export const { FORMAL, EVIDENCED, JUDGED } = QuestionType;
export const { UNDETERMINED, TRUE, FALSE } = Value;
export const [PAY, CLEAR, BOND] = [id("pay"), id("clear"), id("return the bond")];
export const INPUTS = "0x1234";
export const RESULT_HASH = id("result");

export const TRACK = {
  filingWindow: 5000n,
  acceptanceWindow: 200n,
  evidenceWindow: 100n,
  decisionWindow: 300n,
  reviewWindow: 50n,
  maxReviews: 1,
  reviewTypes: 7,
  reviewMode: 0,
  maxTotalDuration: 1000n,
  enactmentMargin: 70n,
  optimistic: false,
  answerWindow: 0n,
  silenceRule: 0,
};

export const PANEL = {
  registry: `0x${"44".repeat(20)}`,
  issueId: id("issue"),
  policyId: id("panel"),
  sourceRound: 1,
  roundCount: 2,
  adoptedFromEarlierRound: true,
  reason: 3,
};

/** `premises` are pairs of a question's index and the value that it must have. */
export const question = (qType, premises = [], fields = {}) => ({
  proposition: id("the point"),
  qType,
  obligationKind: 1,
  inputsHash: keccak256(INPUTS),
  dependsOn: premises.map(([index]) => index),
  requiredValues: premises.map(([, value]) => value),
  ...fields,
});

/** Compares only the members that `expected` has. */
export const assertHas = (actual, expected) =>
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])), expected);

const SCRIPTABLE = [
  "IADRFPolicyRegistry",
  "IADRFObligationSource",
  "IADRFVerifier",
  "IADRFEvidenceRule",
  "IADRFJudgmentMethod",
  "ISettlementLedger",
  "IVersionedService",
].flatMap((name) => artifactOf(name).abi);

let shared;

/** Hands the enclosing `describe` the one chain of all the dispute tests, and rewinds it after each test. */
export function inForum(receive) {
  let forum;
  before(async () => {
    shared ??= openForum();
    forum = await shared;
    receive(forum);
  });
  rewindAfterEach(() => forum.chain);
}

async function openForum() {
  const chain = await startChain();
  const locate = await chain.deployModule(Disputes);
  const disputes = disputesContracts(locate);
  const { policies, registry, bridge } = disputes;
  const [admin, claimant, respondent, stranger, executor, ...others] = chain.wallets;
  const mock = await chain.deployMock("ScriptedCounterpart");

  /** Gives a wallet the mock's code, so that it both answers as scripted and sends as a contract. */
  async function scripted(wallet, ...interfaceIds) {
    await chain.rpc("hardhat_setCode", wallet.address, await chain.reader.code(mock.address));
    const contract = new Contract(chain.reader, mock.abi, wallet.address);
    const sendsBack = (functionName, reply, args) => {
      const request = args
        ? encodeFunctionData({ abi: SCRIPTABLE, functionName, args })
        : toFunctionSelector(getAbiItem({ abi: SCRIPTABLE, name: functionName }));
      return admin.do(contract.call("script", [request, reply]));
    };
    const answers = (functionName, result, args) =>
      sendsBack(functionName, encodeFunctionResult({ abi: SCRIPTABLE, functionName, result }), args);

    await answers("supportsInterface", false);
    for (const interfaceId of ["0x01ffc9a7", ...interfaceIds]) await answers("supportsInterface", true, [interfaceId]);
    return {
      address: wallet.address,
      do: wallet.do,
      answers,
      sendsBack,
      callsBack: ({ data }) => admin.do(contract.call("scriptCallback", [data])),
    };
  }

  const method = await scripted(others.pop(), "0xdfed0fe7", "0x7ff3f359", "0xc29a559d");
  await method.answers("maxDuration", 250n);
  await method.answers("open", id("handle"));
  await method.sendsBack("review", "0x00");

  const source = await scripted(others.pop(), "0xa52f2870");
  const object = { chainId: 31337n, target: source.address, id: 7n, versionHash: id("version") };
  await source.answers("recognizesBreach", true);
  await source.answers("isParty", false);
  for (const party of [claimant, respondent])
    await source.answers("isParty", true, [object, id("event"), party.address]);

  let serial = 0;
  const methodFor = (qType, fields) => ({
    obligationKind: 0,
    qType,
    method: method.address,
    params: id("params"),
    onUndetermined: qType === FORMAL ? OnUndetermined.NOT_SUSTAINED : OnUndetermined.NO_DECISION,
    ...fields,
  });

  const policy = ({ track, ...fields } = {}) => ({
    family: id(`family ${++serial}`),
    version: 1,
    previous: zeroHash,
    updateAuthority: admin.address,
    objectKind: id("thing"),
    methods: [FORMAL, EVIDENCED, JUDGED].map((qType) => methodFor(qType)),
    effects: [
      { id: PAY, category: EffectCategory.SUBSTANTIVE },
      { id: CLEAR, category: EffectCategory.SUBSTANTIVE },
      { id: BOND, category: EffectCategory.PROCEDURAL_ECONOMIC },
    ],
    track: { ...TRACK, ...track },
    standing: 0,
    resultProfile: RESULT_PROFILE_V1,
    economicDeclaration: id("economics"),
    descriptorHash: id("descriptor"),
    ...fields,
  });

  const register = async (fields, by = admin) =>
    policies.event("PolicyRegistered", await by.do(policies.call("registerPolicy", [policy(fields)]))).policyId;
  const policyId = await register();

  const bindingInput = (fields) => ({
    policyId,
    scopeKey: zeroHash,
    mode: 0,
    authorizedEffects: [PAY, CLEAR, BOND],
    executors: [executor.address],
    beneficiaries: [],
    openChallenge: false,
    downgradeOnClock: false,
    validUntil: 0n,
    termsHash: id("binding terms"),
    ...fields,
  });
  const bind = async (fields, by = source) =>
    registry.event("BindingRegistered", await by.do(registry.call("bind", [bindingInput(fields)]))).bindingId;
  const bindingId = await bind();

  /** The source attests an event, by default at this moment and under an obligation of its own. */
  async function happen(fields) {
    const info = {
      known: true,
      eventAt: await chain.now(),
      adoptionDeadline: 0n,
      obligationRef: id(`obligation ${++serial}`),
      normRef: id("norm"),
      normDeclaredAt: 1n,
      obligationKind: 1,
      ...fields,
    };
    await source.answers("eventInfo", info);
    return info;
  }

  const claim = (fields) => ({
    object,
    eventRef: id("event"),
    proposition: id("headline"),
    normRef: id("norm"),
    clause: id("clause"),
    obligationKind: 1,
    respondent: respondent.address,
    actorRef: id("actor"),
    requestedEffects: [PAY, CLEAR],
    effectOnSustained: PAY,
    effectOnNotSustained: CLEAR,
    fallbackRef: id("fallback"),
    evidenceScopeHash: id("scope"),
    documentHash: id("document"),
    decisive: 0,
    supportsWhen: TRUE,
    subQuestions: [question(FORMAL)],
    ...fields,
  });

  /** Handles on the case that a transaction filed. */
  function caseOf(landed) {
    const { caseId } = registry.event("CaseFiled", landed);
    const call = (name, ...args) => registry.call(name, [caseId, ...args]);
    const read = (name, ...args) => registry.read(name, [caseId, ...args]);
    const poke = (name, ...args) => stranger.do(call(name, ...args));
    return {
      id: caseId,
      landed,
      call,
      read,
      /** A call that anyone may make. */
      poke,
      view: () => readCase(disputes, caseId),
      finding: (index = 0) => readFinding(disputes, caseId, index),
      ruling: () => readRuling(disputes, caseId),
      /** The next transaction falls in the last second of a deadline, or in the first after it. */
      lastSecondOf: async (deadline) => chain.nextAt((await read("getClock"))[deadline]),
      justAfter: async (deadline) => chain.nextAt((await read("getClock"))[deadline] + 1n),
      async compute(value, index = 0) {
        await method.answers("verify", [value, RESULT_HASH]);
        return poke("resolveFormal", index, INPUTS);
      },
      async weigh(value, index = 0, support = 4) {
        await method.answers("evaluate", [value, RESULT_HASH, support]);
        return poke("resolveEvidenced", index, "0x");
      },
      judge: (value, index = 0) => method.do(call("recordJudgedFinding", index, value, RESULT_HASH, PANEL)),
      review: (targets = [0], by = respondent, type = 1) => by.do(call("requestReview", type, targets)),
    };
  }

  const file = async (fields, under = bindingId, by = claimant) =>
    caseOf(await by.do(registry.call("file", [under, claim(fields)])));

  /** A new event and a case about it; under a new policy and binding where their fields are given. */
  async function openCase({ policy, binding, event, ...fields } = {}) {
    const under =
      policy || binding ? await bind({ policyId: policy ? await register(policy) : policyId, ...binding }) : bindingId;
    await happen(event);
    return file(fields, under);
  }

  const decisionsAt = {
    "8436/ACDFRegistry": await bridge.read("acdf"),
    "8436/ACDFPolicyRegistry": await bridge.read("acdfPolicies"),
  };

  return {
    chain,
    locate,
    disputes,
    ...disputes,
    decisions: decisionsContracts((name, abi) => new Contract(chain.reader, abi, decisionsAt[name])),
    admin,
    claimant,
    respondent,
    stranger,
    executor,
    others,
    method,
    source,
    object,
    policyId,
    bindingId,
    scripted,
    methodFor,
    policy,
    register,
    bindingInput,
    bind,
    happen,
    claim,
    caseOf,
    file,
    openCase,
    eventNames: ({ logs }) => parseEventLogs({ abi: registry.abi, logs }).map(({ eventName }) => eventName),
  };
}
