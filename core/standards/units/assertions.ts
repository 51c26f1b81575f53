import { type Address, encodeAbiParameters, getAbiItem, type Hex, keccak256, zeroHash } from "viem";
import { unlessReverted } from "../../chain/revert.ts";
import { inlineUri } from "../../formats/data-uri.ts";
import { enumeration, type NameIn } from "../../formats/enumeration.ts";
import { type Json, keccakJcs, keccakText } from "../../formats/json.ts";
import { AUFAssertionRegistryAbi as abi } from "../../generated/abis/AUFAssertionRegistry.ts";
import type { UnitsContracts } from "./contracts.ts";
import type { UnitVersion } from "./identifiers.ts";

export const AssertionKind = enumeration("None", "Characterization", "Observation", "Valuation", "Extension");
export const AssertionStatus = enumeration("None", "Active", "Revoked", "Superseded");

export const OBSERVATION_PROFILE = keccakText("auf:observation:v1@1");
export const METHOD_DESCRIPTOR = keccakText("auf:method");

/** In seconds, both ends included. */
export type Window = { start: bigint; end: bigint };

export type AssertionInput = UnitVersion & {
  kind: number;
  profileId: Hex;
  contentHash: Hex;
  contentURI: string;
  validFrom: bigint;
  validUntil: bigint;
  supersedes: Hex;
  payload: Hex;
};

type Validity = Pick<AssertionInput, "validFrom" | "validUntil">;

/** Its status is `None` where the id is of no observation. */
type Citation = { id: Hex; status: NameIn<typeof AssertionStatus>; supersededBy?: Hex; wasValid?: boolean };

type EvidenceStatus = "not-cited" | "withdrawn" | "superseded" | "unresolved" | "expired" | "supported";

/** An assertion as `assertStatement` takes it, with the document inline, no core and no expiry. */
export function assertionInput(kind: number, unit: UnitVersion, profileId: Hex, document: Json): AssertionInput {
  return {
    kind,
    unitId: unit.unitId,
    version: unit.version,
    profileId,
    contentHash: keccakJcs(document),
    contentURI: inlineUri(document),
    validFrom: 0n,
    validUntil: 0n,
    supersedes: zeroHash,
    payload: "0x",
  };
}

/** An observation, with the core that is derived from its document. */
export function observationInput(unit: UnitVersion, window: Window, document: Json): AssertionInput {
  const input = assertionInput(AssertionKind.Observation, unit, OBSERVATION_PROFILE, document);
  const core = { snapshotHash: input.contentHash, windowStart: window.start, windowEnd: window.end };
  return { ...input, payload: encodeAbiParameters(getAbiItem({ abi, name: "observationCoreOf" }).outputs, [core]) };
}

/** What an asserter signs for `assertStatementBySig`. A direct assertion uses up the same nonce, and voids it. */
export function assertionTypedData(
  chainId: number,
  registry: Address,
  { payload, ...input }: AssertionInput & { nonce: bigint; deadline: bigint },
) {
  return {
    domain: { name: "AUFAssertionRegistry", version: "1", chainId, verifyingContract: registry },
    types: {
      Assertion: [
        { name: "kind", type: "uint8" },
        { name: "unitId", type: "uint256" },
        { name: "version", type: "uint32" },
        { name: "profileId", type: "bytes32" },
        { name: "contentHash", type: "bytes32" },
        { name: "contentURI", type: "string" },
        { name: "validFrom", type: "uint64" },
        { name: "validUntil", type: "uint64" },
        { name: "supersedes", type: "bytes32" },
        { name: "payloadHash", type: "bytes32" },
        { name: "nonce", type: "uint256" },
        { name: "deadline", type: "uint256" },
      ],
    },
    primaryType: "Assertion",
    message: { ...input, payloadHash: keccak256(payload) },
  } as const;
}

/** Expiry never shows in the status, so both must be asked. */
export const isCurrent = (assertion: Validity & { status: number }, time: bigint) =>
  assertion.status === AssertionStatus.Active && isValidAt(assertion, time);

/** How the observations that a valuation cites stand today. Their validity is judged at the valuation's own time. */
export async function evidenceOf(
  { assertions }: UnitsContracts,
  { observations, asOf }: { observations: readonly Hex[]; asOf: bigint },
) {
  const citations = await Promise.all(
    observations.map(async (id): Promise<Citation> => {
      const cited = await unlessReverted(assertions.read("assertionOf", [id]));
      if (cited?.kind !== AssertionKind.Observation) return { id, status: "None" };
      const { status, supersededBy } = cited;
      return { id, status: AssertionStatus.nameOf(status), supersededBy, wasValid: isValidAt(cited, asOf) };
    }),
  );
  return { status: statusOf(citations), citations };
}

function statusOf(citations: readonly Citation[]): EvidenceStatus {
  const statuses = citations.map(({ status }) => status);
  if (statuses.every((status) => status === "None")) return "not-cited";
  if (statuses.includes("Revoked")) return "withdrawn";
  if (statuses.includes("Superseded")) return "superseded";
  if (statuses.includes("None")) return "unresolved";
  return citations.every(({ wasValid }) => wasValid) ? "supported" : "expired";
}

const isValidAt = ({ validFrom, validUntil }: Validity, time: bigint) =>
  validFrom <= time && (validUntil === 0n || time < validUntil);
