import { encodeAbiParameters, keccak256, parseAbiParameters, parseEventLogs, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { decisionsContracts } from "../../core/standards/decisions/contracts.ts";
import { Acceptance, BodyKind, Combinator, NodeStatus, Reason } from "../../core/standards/decisions/enums.ts";
import { readIssue } from "../../core/standards/decisions/issues.ts";
import Decisions from "../../ignition/modules/Decisions.ts";
import { startChain } from "../support/chain.ts";

export const WINDOW = 1000n;
export const APPEAL_WINDOW = 100n;
export const QUESTION = keccakText("question");
export const SUBJECT = { chainId: 1n, target: `0x${"11".repeat(20)}`, id: 7n, dataHash: keccakText("data") };
export const TERMS = {
  effectYes: keccakText("pay"),
  effectNo: keccakText("refuse"),
  disposition: keccakText("wait"),
  obligationId: keccakText("invoice 1"),
};
export const ONE_APPEAL = { maxAppeals: 1, appealWindow: APPEAL_WINDOW, appealable: 1 };
export const PENDING = ["Pending", "NONE", 0n];

export const hashOf = (types, values) => keccak256(encodeAbiParameters(parseAbiParameters(types), values));

const addressOf = (member) => member.address ?? member;
const node = (op, fields) => ({ op, body: 0, k: 0, target: 0, vetoBody: 0, silence: 0, children: [], ...fields });

export const leaf = (body) => node(Combinator.BODY, { body });
export const all = (...children) => node(Combinator.ALL, { children });
export const any = (...children) => node(Combinator.ANY, { children });
export const kOf = (k, ...children) => node(Combinator.KOFM, { k, children });
export const veto = (target, vetoBody, silence = 0) => node(Combinator.VETO, { target, vetoBody, silence });

export const roster = (members, k, fields) => ({
  kind: BodyKind.ROSTER_KOFN,
  acceptance: Acceptance.ON_CHAIN_TALLY,
  members: members.map(addressOf),
  k,
  window: WINDOW,
  ...fields,
});

export const submitter = (member, fields) =>
  roster([member], 0, { kind: BodyKind.AUTHORIZED_SUBMITTER, acceptance: Acceptance.AUTHORIZED_SUBMITTER, ...fields });

let shared;

/** One chain with both registries on it, for all the decision tests. Each test rewinds what it did. */
export function court() {
  shared ??= openCourt();
  return shared;
}

export async function openCourt(network) {
  const chain = await startChain(network);
  const decisions = decisionsContracts(await chain.deployModule(Decisions));
  const { policies, registry } = decisions;
  const [, authority, consumer, filer, stranger, ...voters] = chain.wallets;
  const judges = voters.slice(0, 3);
  let serial = 0;

  /** Two of three judges, in a family of its own, unless `fields` say otherwise. */
  const policy = (fields) => ({
    family: keccakText(`family ${++serial}`),
    version: 1,
    previous: zeroHash,
    updateAuthority: authority.address,
    bodies: [roster(judges, 2)],
    nodes: [leaf(0)],
    maxAppeals: 0,
    appealWindow: 0n,
    appealable: 0,
    appealStanding: 0,
    appealMode: 0,
    maxTotalDuration: 10n * WINDOW,
    ackWindow: 0n,
    allowAdvisory: false,
    descriptorHash: keccakText("descriptor"),
    ...fields,
  });

  const register = async (fields, by = authority) =>
    policies.event("PolicyRegistered", await by.do(policies.call("registerPolicy", [policy(fields)]))).policyId;

  const filing = (policyId, fields) => ({
    policyId,
    mode: 0,
    acceptanceId: zeroHash,
    consumer: consumer.address,
    subject: SUBJECT,
    question: QUESTION,
    ...TERMS,
    consumerDeadline: 0n,
    ...fields,
  });

  /** Files under a policy, and gives handles on the issue. */
  async function file(policyId, fields, by = consumer) {
    const landed = await by.do(registry.call("file", [filing(policyId, fields)]));
    const id = registry.event("IssueFiled", landed).issueId;
    const call = (name, ...args) => registry.call(name, [id, ...args]);
    const read = (name, ...args) => registry.read(name, [id, ...args]);
    const named = ([status, reason, at]) => [NodeStatus.nameOf(status), Reason.nameOf(reason), at];
    const vote = (voter, approve, { round = 1, body = 0 } = {}) => voter.do(call("castBallot", round, body, approve));
    return {
      id,
      landed,
      filedAt: await chain.now(),
      call,
      read,
      vote,
      /** A call that anyone may make. */
      poke: (name, ...args) => stranger.do(call(name, ...args)),
      view: () => readIssue(decisions, id),
      body: async (body = 0, round = 1) => named(await read("bodyStatus", round, body)),
      node: async (index = 0, round = 1) => named(await read("nodeStatus", round, index)),
      /** Two judges vote alike. Gives the instant of the decision. */
      async decide(approve, round = 1) {
        for (const judge of judges.slice(0, 2)) await vote(judge, approve, { round });
        return chain.now();
      },
    };
  }

  /** A new policy and an issue under it, for an obligation of its own. */
  const issue = async (fields) => file(await register(fields), { obligationId: keccakText(`obligation ${serial}`) });

  const eventNames = ({ logs }) => parseEventLogs({ abi: registry.abi, logs }).map(({ eventName }) => eventName);

  return {
    chain,
    decisions,
    policies,
    registry,
    authority,
    consumer,
    filer,
    stranger,
    voters,
    judges,
    policy,
    register,
    filing,
    file,
    issue,
    eventNames,
  };
}
