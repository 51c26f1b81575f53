import { readFile } from "node:fs/promises";
import { type Address, getAddress, type Hex, isAddress } from "viem";
import { z } from "zod";
import { FogaError } from "../errors.ts";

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

/** The book at `path`, or undefined if there is no such file. */
export async function readBook(path: string): Promise<Book | undefined> {
  const bytes = await readFile(path).catch((error) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));
  if (bytes === undefined) return undefined;

  const refuse = (why: string) =>
    new FogaError(`${path} is not a world's address book: ${why}.`, {
      next: "Correct it, or have it written again by `npx hardhat ignition deploy ignition/modules/World.ts`.",
    });

  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw refuse("it is not JSON in UTF-8");
  }
  const { data, error } = bookSchema.safeParse(json);
  if (error)
    throw refuse(
      error.issues
        .slice(0, 3)
        .map((issue) => `${issue.path.join(".")}: ${issue.message}`)
        .join("; "),
    );
  return data;
}
