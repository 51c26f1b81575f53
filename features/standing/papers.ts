import { dirname, join } from "node:path";
import { type Hex, keccak256 } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { readJsonFile } from "../../core/formats/json-file.ts";
import type { Cell } from "../../node/cell.ts";
import { hash, integer } from "../../node/fields.ts";

// What a signer has given the cell. A request names a paper and never carries one, since requests are recorded.

const FOLDER = "standing";
const MAX_KEYS = 2 ** 14;

const point = z.tuple([integer, integer]);
const signed = {
  subjectKey: hash,
  schemeId: hash,
  publicKey: point,
  signature: z.strictObject({ R8: point, S: integer }),
  keySet: z.array(point).min(1).max(MAX_KEYS),
};

export const credentialPaper = z.strictObject({
  schema: z.literal("foga.credential/1"),
  ...signed,
  level: z.int().min(0).max(255),
  claimDigest: hash,
  expiresAt: integer,
});

export const trackRecordPaper = z.strictObject({
  schema: z.literal("foga.track-record/1"),
  ...signed,
  records: z.array(z.strictObject({ taskRef: integer, status: z.int().min(0).max(255), time: integer })).max(8),
});

export async function readPaper<Schema extends z.ZodType>({ configPath }: Cell, name: string, schema: Schema) {
  const path = join(dirname(configPath), FOLDER, `${name.replace(/\.json$/i, "")}.json`);
  const paper = await readJsonFile(path, { schema, noun: "a signer's paper", next: "Ask its signer for it again." });
  if (paper !== undefined) return paper;
  throw new FogaError(`There is no ${path}.`, { next: "Put there what the scheme's signer gave the cell." });
}

/** The cell's secret for one scheme. It follows from the operator's key, so it is kept nowhere. */
export async function holderSecretOf({ keys: { operator }, chain, address }: Cell, schemeId: Hex): Promise<Hex> {
  if (operator === undefined) throw new FogaError("This needs the operator's key, which is not loaded.");
  const message = `The secret of the FOGA cell ${address} on chain ${chain.id} for the scheme ${schemeId}. Show nobody.`;
  return keccak256(await operator.signMessage({ message }));
}
