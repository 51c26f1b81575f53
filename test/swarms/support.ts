import assert from "node:assert/strict";
import { zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import {
  Activation,
  Admission,
  AuthorityKind,
  Boundary,
  Contributions,
  DECISION_POINTS,
  ObjectiveKind,
} from "../../core/standards/swarms/enums.ts";
import { termId } from "../../core/standards/swarms/identifiers.ts";
import { readSeat, readSwarm } from "../../core/standards/swarms/swarm.ts";
import { eventNames } from "../identity/support.ts";
import { wholeWorld } from "../liveness/support.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";

export const [LEAD, HAND, INITIATOR] = ["coordinator", "worker", "initiator"].map((name) => termId(`sai.role.${name}`));
export const [CHARTER, CHARTER_2, CHARTER_3, COMMITMENT, OBJECTIVE, OTHER] = [
  "charter",
  "charter 2",
  "charter 3",
  "commitment",
  "objective",
  "other",
].map(keccakText);
export const [RECRUITMENT, LIFE, IDLE, GRACE, SETTLEMENT, EXIT_WINDOW] = [1000n, 100_000n, 5000n, 300n, 2000n, 400n];
export const Mood = { YES: 0, NO: 1, REVERT: 2, NOT_BOOLEAN: 3, TWO_WORDS: 4, BURN_GAS: 5 };

export const role = (roleId, fields) => ({
  roleId,
  min: 0,
  max: 0,
  eligibility: zeroAddress,
  selfJoin: true,
  ...fields,
});
export const held = (kind, fields) => ({ kind: AuthorityKind[kind], target: zeroAddress, roleId: zeroHash, ...fields });

export const phase = (admission = "RECRUIT", boundary = "OPEN", fields = {}) => ({
  name: keccakText("name"),
  payoff: termId("sai.payoff.shared"),
  topology: termId("sai.topology.free"),
  coordination: termId("sai.coordination.leader"),
  boundary: Boundary[boundary],
  admission: Admission[admission],
  inputWindow: 0n,
  descriptorHash: keccakText("phase"),
  ...fields,
});

/** One open phase and two roles, with every power the initiator's except those in `holders`. */
export const spec = ({ holders = {}, ...fields } = {}) => ({
  roles: [role(LEAD), role(HAND)],
  phases: [phase()],
  authorities: DECISION_POINTS.map((point) => holders[point] ?? held("INITIATOR")),
  activation: Activation.ROSTER_MET,
  contributions: Contributions.MEMBERS,
  minMembers: 1,
  maxMembers: 0,
  recruitmentWindow: RECRUITMENT,
  maxDuration: LIFE,
  inactivityTimeout: IDLE,
  ineligibleGrace: GRACE,
  settlementWindow: SETTLEMENT,
  amendmentExitWindow: EXIT_WINDOW,
  descriptorHash: keccakText("spec"),
  ...fields,
});

export const objective = (fields) => ({
  objectiveHash: OBJECTIVE,
  kind: ObjectiveKind.TERMINAL,
  acceptanceAuthority: zeroAddress,
  obligation: { chainId: 0n, target: zeroAddress, id: 0n },
  milestoneCount: 0,
  ...fields,
});

export const ORIGIN = { kind: termId("sai.origin.joint"), ref: keccakText("ref") };

/** Asserts that `actual` has these fields, whatever else it has. */
export function assertHas(actual, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, actual[name]])), expected);
}

/** The world and its cast, filled in by `inHive`. `boss` forms the swarms. */
export const hive = {};

/** A suite on the shared world, which is put back after each test. */
export function inHive(title, suite) {
  describe(title, () => {
    before(async () => {
      if (hive.chain) return;
      const started = await wholeWorld();
      const [admin, boss, ann, bob, cat, dan, judge, stranger] = started.chain.wallets;
      const moody = await started.chain.deployMock("MoodyEligibility");
      const { registry } = started.world.swarms;
      Object.assign(hive, started, { registry, moody, admin, boss, ann, bob, cat, dan, judge, stranger });
    });
    rewindAfterEach(() => hive.chain);
    suite();
  });
}

export const setMood = (mood) => hive.admin.do(hive.moody.call("setMood", [mood]));
export const allow = (wallet, value = true) =>
  hive.admin.do(hive.world.swarms.allowlist.call("setAllowed", [wallet.address, value]));

/** Wallets and contracts stand for their addresses. */
const plain = (value) => (Array.isArray(value) ? value.map(plain) : (value?.address ?? value));

/** One swarm: its id goes before the arguments of every call. */
export function swarmAt(id, registry = hive.registry) {
  const call = (name, ...args) => registry.call(name, [id, ...plain(args)]);
  return {
    id,
    call,
    read: (name, ...args) => registry.read(name, [id, ...plain(args)]),
    get: () => readSwarm({ registry }, id),
    seat: (wallet) => readSeat({ registry }, id, wallet.address),
    refuses: (error, by, name, ...args) => assertReverts(by.do(call(name, ...args)), `SAI_${error}`),
    do: async (by, name, ...args) => described(await by.do(call(name, ...args)), registry),
  };
}

function described(landed, registry) {
  const event = (name) => registry.event(name, landed);
  return { ...landed, event, names: eventNames(registry, landed), at: () => timeOf(landed) };
}

const timeOf = async ({ blockNumber }) => (await hive.chain.reader.at(blockNumber).block()).timestamp;

export async function form({ goal, parentId = zeroHash, by = hive.boss, registry = hive.registry, ...fields } = {}) {
  const landed = await by.do(
    registry.call("form", [spec(fields), CHARTER, COMMITMENT, "uri", parentId, ORIGIN, objective(goal)]),
  );
  return { ...swarmAt(registry.event("SwarmFormed", landed).swarmId, registry), formed: described(landed, registry) };
}

/** An active swarm, with Ann as its lead and Bob as a hand. */
export async function active(fields) {
  const swarm = await form(fields);
  await swarm.do(hive.ann, "join", LEAD, CHARTER);
  await swarm.do(hive.bob, "join", HAND, CHARTER);
  return { ...swarm, activated: await swarm.do(hive.boss, "activate") };
}

/** Asserts that a call is refused at `last`, and takes it in the second after. */
export async function takenJustAfter(last, swarm, error, by, name, ...args) {
  await hive.chain.nextAt(last);
  await swarm.refuses(error, by, name, ...args);
  await hive.chain.nextAt(last + 1n);
  return swarm.do(by, name, ...args);
}
