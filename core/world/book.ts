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
const address = z
  .string()
  .trim()
  .refine(
    (text) => isAddress(text) || (isAddress(text.toLowerCase()) && !/[a-f]/.test(text)),
    "must be an address, with a right checksum if it has one",
  )
  .transform((text): Address => getAddress(text.toLowerCase()));
const block = z.int().nonnegative();

const bookSchema = z.object({
  schema: z.literal("foga.world/1"),
  worldId: name,
  network: name,
  chainId: z.int().positive(),
  /** Tells the chain from an earlier one that had the same id. */
  firstBlockHash: hash,
  bundleHash: hash,
  contracts: z.record(
    z.string(),
    z.object({
      address,
      contract: name,
      deployment: z.object({ transactionHash: hash, block, deployer: address, args: z.array(z.json()) }).optional(),
    }),
  ),
});

/** A world's address book: `deployments/<network>.json`. Contracts are keyed by id, such as `8414/TaskToken`. */
export type Book = z.infer<typeof bookSchema>;

const BOOK_FILE = {
  noun: "a world's address book",
  schema: bookSchema,
  next: "Correct it, or have it written again by `foga ignition deploy foga/world`.",
};

/** The book at `path`, or undefined if there is no such file. */
export const readBook = (path: string): Promise<Book | undefined> => readJsonFile(path, BOOK_FILE);

/** The block in which the world began, before which it has no logs; or 0, if the book does not say. */
export function firstBlockOf({ contracts }: Pick<Book, "contracts">): bigint {
  const blocks = Object.values(contracts).flatMap(({ deployment }) => deployment?.block ?? []);
  return BigInt(blocks.length > 0 ? Math.min(...blocks) : 0);
}
