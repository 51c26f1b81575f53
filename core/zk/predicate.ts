import { poseidon14 } from "poseidon-lite/poseidon14";
import { type Hex, stringToHex } from "viem";
import { FogaError } from "../errors.ts";
import { encodePredicateInputs, type Proof, type Question } from "../standards/standing/layouts.ts";
import type { ProvingKeys } from "./circuits.ts";
import { commitmentOf, type KeySet, memberSignalsOf, type Signed, secretSignalOf, sign } from "./key-set.ts";
import { type Occasion, occasionSignalsOf, prove } from "./prove.ts";
import { fitting, halvesOf } from "./words.ts";

/** The one status that counts. */
export const ACCEPTED = 1;

const SLOTS = 8;
const EMPTY_SLOT: TaskRecord = { taskRef: 0n, status: 0, time: 0n };
const PURPOSE = BigInt(stringToHex("foga.kya.task-records/1"));

type TaskRecord = { taskRef: bigint; status: number; time: bigint };

/** Up to eight records about one subject, for one scheme. A source signs them together, and again when they change. */
type Batch = { subjectKey: Hex; schemeId: Hex; records: readonly TaskRecord[] };

export type SignedBatch = Batch & Signed;

export type PredicateWitness = Occasion & {
  batch: SignedBatch;
  secret: Hex;
  sources: KeySet;
  question: Question;
};

/** The source's part. It sees the holder's commitment, never the secret. */
export function signBatch(signingKey: Hex, batch: Batch, commitment: bigint): SignedBatch {
  return { ...batch, ...sign(signingKey, messageOf(batch, commitment)) };
}

/** What the circuit will count. A holder can look before it proves, since even a "no" tells the asker something. */
export function countAccepted({ records }: Batch, { t0, t1 }: Pick<Question, "t0" | "t1">): number {
  const counted = records.filter(({ status, time }) => status === ACCEPTED && t0 <= time && time <= t1);
  return new Set(counted.map(({ taskRef }) => taskRef)).size;
}

/** The holder's part. The proof carries the answer, yes or no, as its `result`. */
export async function provePredicate(keys: ProvingKeys, witness: PredicateWitness): Promise<Proof> {
  const { proof, nullifier, rest } = await prove(keys, "predicate", predicateSignalsOf(witness));
  const { batch, question, sources, epoch } = witness;
  const inputs = { ...question, subjectKey: batch.subjectKey, sourceSetRoot: sources.root, epoch };
  return { proof, publicInputs: encodePredicateInputs({ ...inputs, nullifier, result: Number(rest[0]) }) };
}

export function predicateSignalsOf({ batch, secret, sources, question, ...occasion }: PredicateWitness) {
  const slots = slotsOf(batch);
  return {
    subjectKey: halvesOf(batch.subjectKey),
    challenge: halvesOf(question.challenge),
    t0: fitting(64, "A window's start", question.t0),
    t1: fitting(64, "A window's end", question.t1),
    k: fitting(16, "The number of tasks asked for", question.k),
    sourceSetRoot: halvesOf(sources.root),
    schemeId: halvesOf(batch.schemeId),
    secret: secretSignalOf(secret),
    taskRefs: slots.map(({ taskRef }) => taskRef),
    statuses: slots.map(({ status }) => BigInt(status)),
    times: slots.map(({ time }) => time),
    ...occasionSignalsOf(occasion),
    ...memberSignalsOf(sources, messageOf(batch, commitmentOf(secret)), batch),
  };
}

function slotsOf({ records }: Batch): TaskRecord[] {
  if (records.length <= SLOTS) return Array.from({ length: SLOTS }, (_, slot) => records[slot] ?? EMPTY_SLOT);
  throw new FogaError(`A batch holds ${SLOTS} records at most, not ${records.length}.`, {
    next: `Have the source sign the ${SLOTS} most recent.`,
  });
}

function messageOf(batch: Batch, commitment: bigint): bigint {
  const packed = slotsOf(batch).map(
    ({ taskRef, status, time }) =>
      (fitting(128, "A record's task reference", taskRef) << 72n) |
      (fitting(8, "A record's status", status) << 64n) |
      fitting(64, "A record's time", time),
  );
  return poseidon14([PURPOSE, ...halvesOf(batch.subjectKey), ...halvesOf(batch.schemeId), commitment, ...packed]);
}
