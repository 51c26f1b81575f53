import { type Address, stringToBytes, stringToHex, zeroAddress, zeroHash } from "viem";
import { FogaError } from "../../errors.ts";
import type { NameIn } from "../../formats/enumeration.ts";
import { sha256Jcs } from "../../formats/json.ts";
import {
  Activation,
  Admission,
  AuthorityKind,
  Boundary,
  Contributions,
  DECISION_POINTS,
  type DecisionPoint,
  ObjectiveKind,
} from "./enums.ts";
import { type SwarmSpec, specHashOf, termId } from "./identifiers.ts";
import { asSwarmPack, charterEntry, packHashes, type SwarmPack } from "./pack.ts";

/** Who holds a decision point. `rule` says how a decision adapter decides: which role votes, and by what share. */
export type Holder =
  "NONE" | "INITIATOR" | "ANY_MEMBER" | { role: string } | { address: Address } | { adapter: Address; rule: string };

export type RoleDesign = {
  /** A dotted name, such as `sai.role.worker`. */
  name: string;
  description: string;
  min: number;
  /** Zero for no limit. */
  max: number;
  selfJoin: boolean;
  eligibility?: Address;
};

/** A swarm as its initiator thinks of it. Durations are seconds. */
export type SwarmDesign = Pick<SwarmPack, "origin" | "objective" | "commitment"> &
  Pick<
    SwarmSpec,
    | "minMembers"
    | "maxMembers"
    | "recruitmentWindow"
    | "maxDuration"
    | "inactivityTimeout"
    | "ineligibleGrace"
    | "settlementWindow"
    | "amendmentExitWindow"
  > & {
    /** The charter's prose. The pack carries its digest. */
    charter: string;
    roles: readonly RoleDesign[];
    phases: SwarmPack["mode"]["phases"];
    /** A decision point that is left out is the initiator's. */
    authorities: Partial<Record<NameIn<typeof DecisionPoint>, Holder>>;
    activation: NameIn<typeof Activation>;
    contributions: NameIn<typeof Contributions>;
  };

export type SwarmDraft = { spec: SwarmSpec; pack: SwarmPack };

/** The spec and the first pack of a swarm. Both come from the one design, so they cannot disagree. */
export function draftSwarm(design: SwarmDesign): SwarmDraft {
  const { charter, origin, objective, commitment, roles, phases, authorities, activation, contributions, ...limits } =
    design;
  if (limits.maxDuration === 0n) {
    throw new FogaError(
      "A swarm needs a `maxDuration`: activity alone could hold off its inactivity timeout for ever.",
    );
  }

  if (isOpenToStrangers(authorities.REPRESENT, design)) {
    throw new FogaError("Anyone could take a seat that holds REPRESENT, and spend all that the swarm owns.", {
      next: "Give REPRESENT to the initiator, an address, or a role without `selfJoin`.",
    });
  }

  const described = {
    mode: { phases },
    roles: roles.map(({ name, description, eligibility }) => ({
      roleId: termId(name),
      name,
      description,
      eligibility: eligibility && { module: eligibility },
    })),
  };
  const spec: SwarmSpec = {
    ...limits,
    roles: roles.map(({ name, min, max, selfJoin, eligibility = zeroAddress }) => ({
      roleId: termId(name),
      min,
      max,
      eligibility,
      selfJoin,
    })),
    phases: phases.map(phaseSpecOf),
    authorities: DECISION_POINTS.map((point) => authorityOf(authorities[point] ?? "INITIATOR")),
    activation: Activation[activation],
    contributions: Contributions[contributions],
    descriptorHash: sha256Jcs(described),
  };

  const voted = Object.entries(authorities).flatMap(([point, holder]) =>
    typeof holder === "object" && "adapter" in holder
      ? [[point, { adapter: holder.adapter, description: holder.rule }]]
      : [],
  );
  const pack = asSwarmPack({
    version: 1,
    specHash: specHashOf(spec),
    origin,
    charter: charterEntry(charter),
    objective,
    commitment,
    ...described,
    resources: [],
    decisionPoints: voted.length > 0 ? Object.fromEntries(voted) : undefined,
    prev: null,
  });
  return { spec, pack };
}

/** A pack's origin, as `form` takes it. */
export const originOf = ({ origin = { kind: "sai.origin.initiator" } }: SwarmPack) => ({
  kind: termId(origin.kind),
  ref: origin.ref ?? zeroHash,
});

/** A pack's objective, as `form` and `succeed` take it. */
export function objectiveOf(pack: SwarmPack) {
  const { kind, milestones = [], acceptance } = pack.objective;
  const { chainId, target, id } = acceptance.obligation ?? { chainId: 0, target: zeroAddress, id: "0" };
  return {
    objectiveHash: packHashes(pack).objectiveHash,
    kind: ObjectiveKind[kind],
    acceptanceAuthority: acceptance.authority ?? zeroAddress,
    obligation: { chainId: BigInt(chainId), target, id: BigInt(id) },
    milestoneCount: kind === "MILESTONED" ? milestones.length : 0,
  };
}

/** The terms of a phase that the spec and the pack both state. */
export const phaseTermsOf = (phase: SwarmPack["mode"]["phases"][number]) => ({
  payoff: termId(phase.payoff),
  topology: termId(phase.topology),
  coordination: termId(phase.coordination),
  boundary: Boundary[phase.boundary],
  admission: Admission[phase.admission],
});

function phaseSpecOf(phase: SwarmPack["mode"]["phases"][number]): SwarmSpec["phases"][number] {
  if (stringToBytes(phase.name).length > 32)
    throw new FogaError(`The phase name "${phase.name}" is over 32 bytes long.`);
  return {
    name: stringToHex(phase.name, { size: 32 }),
    ...phaseTermsOf(phase),
    inputWindow: BigInt(phase.inputWindow ?? 0),
    descriptorHash: sha256Jcs(phase),
  };
}

function isOpenToStrangers(holder: Holder | undefined, { roles, phases }: SwarmDesign): boolean {
  const holds = ({ name }: RoleDesign) =>
    holder === "ANY_MEMBER" || (typeof holder === "object" && "role" in holder && holder.role === name);
  return phases.some(({ boundary }) => boundary === "OPEN") && roles.some((role) => role.selfJoin && holds(role));
}

function authorityOf(holder: Holder): SwarmSpec["authorities"][number] {
  const blank = { target: zeroAddress, roleId: zeroHash };
  if (typeof holder === "string") return { ...blank, kind: AuthorityKind[holder] };
  if ("role" in holder) return { ...blank, kind: AuthorityKind.ROLE, roleId: termId(holder.role) };
  return { ...blank, kind: AuthorityKind.ADDRESS, target: "adapter" in holder ? holder.adapter : holder.address };
}
