import { type Address, getAddress, type Hex, isAddress } from "viem";
import { z } from "zod";
import { readJsonFile } from "../formats/json-file.ts";

const name = z
  .string()
  .trim()
  .regex(/^\w[\w.-]*$/, "may hold only letters, digits and ._-");
const hash = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^0x[0-9a-f]{64}$/, "must be 32 bytes in hexadecimal")
  .transform((text) => text as Hex);
export const addressSchema = z
  .string()
  .trim()
  .refine(
    (text) => isAddress(text) || (isAddress(text.toLowerCase()) && !/[a-f]/.test(text)),
    "must be an address, with a right checksum if it has one",
  )
  .transform((text): Address => getAddress(text.toLowerCase()));
const block = z.int().nonnegative();

/** What is known of a contract that was not deployed from our bundle. */
export const provenanceSchema = z.strictObject({
  by: z.string().optional(),
  revision: z.string().optional(),
  block: block.optional(),
  /** It is a build from before its standard's present text. */
  isOlderBuild: z.boolean().optional(),
  /** What its views without arguments should answer. */
  expect: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
});

const entrySchema = z.object({
  address: addressSchema,
  contract: name,
  /** How it was deployed from our bundle. */
  deployment: z.object({ transactionHash: hash, block, deployer: addressSchema, args: z.array(z.json()) }).optional(),
  /** It was there already. Its code is another's, so nothing but its standard's surface can be counted on. */
  attached: provenanceSchema.optional(),
});

export const bookSchema = z.object({
  schema: z.literal("foga.world/1"),
  worldId: name,
  network: name,
  chainId: z.int().positive(),
  /** Tells the chain from an earlier one that had the same id. A shipped book does without. */
  firstBlockHash: hash.optional(),
  /** The build that its own contracts came from. A world that is all attached has none. */
  bundleHash: hash.optional(),
  /** On a fork, the chain and block that it was taken from. */
  fork: z.object({ chainId: z.int().positive(), block }).optional(),
  /** What Ignition's modules were given, by module. */
  parameters: z.record(z.string(), z.record(z.string(), z.json())).optional(),
  contracts: z.record(z.string(), entrySchema),
});

/** A world's address book: `deployments/<network>.json`. Contracts are keyed by id, such as `8414/TaskToken`. */
export type Book = z.infer<typeof bookSchema>;

const BOOK_FILE = {
  noun: "a world's address book",
  schema: bookSchema,
  next: "Correct it, or have it written again by `foga world deploy`.",
};

/** The book at `path`, or undefined if there is no such file. */
export const readBook = (path: string): Promise<Book | undefined> => readJsonFile(path, BOOK_FILE);

/** The block in which a contract was deployed, if the book says. */
export const blockOf = ({ deployment, attached }: Book["contracts"][string]) => deployment?.block ?? attached?.block;

/** The block in which the world began, before which it has no cells; or 0, if the book does not say. */
export function firstBlockOf({ contracts }: Pick<Book, "contracts">): bigint {
  const blocks = Object.values(contracts).flatMap((entry) => blockOf(entry) ?? []);
  return BigInt(blocks.length > 0 ? Math.min(...blocks) : 0);
}
