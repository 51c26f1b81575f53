import { type Address, encodeAbiParameters, type Hex, parseAbiParameters } from "viem";
import { keccakAbi } from "../../formats/abi-hash.ts";
import { keccakText } from "../../formats/json.ts";

/** Item `id` of the contract `target`, as it stood at `versionHash`. */
type ObjectRef = { chainId: bigint; target: Address; id: bigint; versionHash: Hex };

/** The names that documents use. On chain, each stands as its hash. */
export const Label = {
  resultProfile: "adrf:result/v1",
  refund: "adrf:effect/refund",
  statusQuo: "adrf:disposition/status-quo",
  delivery: "delivery",
} as const;

export const RESULT_PROFILE_V1 = keccakText(Label.resultProfile);
export const EFFECT_REFUND = keccakText(Label.refund);

/** A binding's `scopeKey`, and the topic under which leads about the object are logged. */
export const objectKeyOf = ({ chainId, target, id, versionHash }: ObjectRef) =>
  keccakAbi("uint256, address, uint256, bytes32", [chainId, target, id, versionHash]);

/** One point of one obligation. It gets one binding hearing. */
export const exclusivityKeyOf = (source: Address, obligationRef: Hex, proposition: Hex) =>
  keccakAbi("address, bytes32, bytes32", [source, obligationRef, proposition]);

export const obligationRefOf = (callId: bigint, duty: "payment" | "delivery") =>
  keccakAbi("uint256, string", [callId, duty]);

export const callVersionHash = (callId: bigint, termsHash: Hex, committedVersion: Hex) =>
  keccakAbi("uint256, bytes32, bytes32", [callId, termsHash, committedVersion]);

/** The proposition that `DeclaredVersionVerifier` answers, and the inputs that it answers from. */
export const declaredVersionQuestion = (service: Address, callId: bigint) => ({
  proposition: keccakAbi("bytes32, address, uint256", [
    keccakText("adrf:prop/declared-version-differs/v1"),
    service,
    callId,
  ]),
  inputs: encodeAbiParameters(parseAbiParameters("uint256"), [callId]),
});

/** The same for `DuplicateSettlementVerifier`. A call's charges count from 1. */
export const duplicateSettlementQuestion = (ledger: Address, callId: bigint, ordinal: number) => ({
  proposition: keccakAbi("bytes32, address, uint256, uint32", [
    keccakText("adrf:prop/duplicate-settlement/v2"),
    ledger,
    callId,
    ordinal,
  ]),
  inputs: encodeAbiParameters(parseAbiParameters("uint256, uint32"), [callId, ordinal]),
});
