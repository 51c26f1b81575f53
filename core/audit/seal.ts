import { type Address, getAddress, type Hex, isAddressEqual, type LocalAccount, recoverTypedDataAddress } from "viem";
import { z } from "zod";
import { FogaError } from "../errors.ts";
import { readJsonFile } from "../formats/json-file.ts";
import type { Head } from "../store/journal.ts";
import { type Chain, type Checkpoint, RecordBroken, verifyChain } from "./chain.ts";

const hex = (digits: number) =>
  z
    .string()
    .trim()
    .regex(new RegExp(`^0x[0-9a-fA-F]{${digits}}$`), `must be 0x and ${digits} hexadecimal digits`)
    .toLowerCase() as z.ZodType<Hex, string>;

export const headSchema = z.strictObject({ seq: z.int().nonnegative(), hash: hex(64) });

/** Whose record it is. */
export const subjectSchema = z.strictObject({
  chainId: z.int().positive(),
  cell: hex(40),
  agentId: z.string().regex(/^\d{1,77}$/),
});

export const sealSchema = z.strictObject({
  schema: z.literal("foga.seal/1"),
  ...subjectSchema.shape,
  ...headSchema.shape,
  signedAt: z.iso.datetime(),
  witness: hex(40),
  signature: hex(130),
});

export type Subject = z.output<typeof subjectSchema>;

/** A witness's word that a cell's journal had this hash at this entry. */
export type Seal = z.output<typeof sealSchema>;

/** A cell's journal, with the last seal that it took in. */
export type CellRecord = { subject: Subject; chain: Chain; seal?: Seal };

const FIELDS = [
  { name: "agentId", type: "uint256" },
  { name: "entries", type: "uint256" },
  { name: "head", type: "bytes32" },
  { name: "signedAt", type: "string" },
] as const;

const typedDataOf = ({ chainId, cell, agentId, seq, hash, signedAt }: Subject & Head & { signedAt: string }) =>
  ({
    domain: { name: "FOGA Record", version: "1", chainId, verifyingContract: cell },
    types: { Seal: FIELDS },
    primaryType: "Seal",
    message: { agentId: BigInt(agentId), entries: BigInt(seq), head: hash, signedAt },
  }) as const;

export async function signSeal(witness: LocalAccount, subject: Subject, { seq, hash }: Head): Promise<Seal> {
  const signed = { ...subject, seq, hash, signedAt: new Date().toISOString() };
  const signature = await witness.signTypedData(typedDataOf(signed));
  return { schema: "foga.seal/1", ...signed, witness: witness.address, signature };
}

/** Refuses a seal of another record, or one that its witness did not sign. Without `witnesses`, anyone may be one. */
export async function checkSeal(seal: Seal, subject: Subject, witnesses?: readonly Address[]): Promise<Checkpoint> {
  const { chainId, cell, agentId, seq, hash, signature } = seal;
  if (chainId !== subject.chainId || !isAddressEqual(cell, subject.cell) || agentId !== subject.agentId) {
    throw new FogaError(`The seal is of another record: that of ${getAddress(cell)} on chain ${chainId}.`);
  }
  const witness = getAddress(seal.witness);
  const signer = await recoverTypedDataAddress({ ...typedDataOf(seal), signature }).catch(() => undefined);
  if (signer !== witness) throw new RecordBroken(`The seal of entry ${seq} was not signed by ${witness}.`);
  if (witnesses?.includes(witness) === false) {
    throw new RecordBroken(
      `The seal of entry ${seq} is by ${witness}, who is not a witness of this cell.`,
      "If you trust that key, name it under `witnesses` in the cell's file, or for an export with --witness.",
    );
  }
  return { seq, hash, source: `the seal of ${witness}` };
}

/** What the verifier knows apart from the record. */
type Evidence = { witnesses?: readonly Address[]; kept?: Seal; anchors?: readonly Checkpoint[] };

/** Verifies a record, and says how far a witness vouches for it. */
export async function verifyRecord({ subject, chain, seal }: CellRecord, { witnesses, kept, anchors = [] }: Evidence) {
  const hasOutsideEvidence = kept !== undefined || anchors.length > 0;
  // A verifier who has its own witness's word need not know whoever else has sealed since.
  const isBeside = hasOutsideEvidence && seal && witnesses?.includes(getAddress(seal.witness)) === false;
  const seals = [kept, isBeside ? undefined : seal].filter((each) => each !== undefined);
  const checkpoints = [...anchors, ...(await Promise.all(seals.map((each) => checkSeal(each, subject, witnesses))))];
  const restores = await verifyChain(chain, checkpoints);

  const [latest] = checkpoints.sort((a, b) => b.seq - a.seq);
  return {
    entries: chain.head.seq,
    head: chain.head.hash,
    sealedThrough: latest?.seq ?? 0,
    sealedBy: latest?.source ?? null,
    /** Without a kept seal or an anchor, a record that was cut back to an earlier seal passes too. */
    hasOutsideEvidence,
    restores,
  };
}

export const readSeal = (path: string): Promise<Seal | undefined> =>
  readJsonFile(path, { noun: "a seal", schema: sealSchema, next: "Name a file that `foga audit seal` wrote." });
