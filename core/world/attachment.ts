import { z } from "zod";
import { FogaError } from "../errors.ts";
import { readJsonFile } from "../formats/json-file.ts";
import { addressSchema, type Book, bookSchema, provenanceSchema } from "./book.ts";
import { shippedAddresses, shippedChainId } from "./shipped.ts";

/** Contracts that are on a chain already, and the parameters for those that are still to be deployed. */
export type Attachment = Pick<Book, "chainId" | "contracts" | "parameters"> & Partial<Book>;

/** An id is `<ERC>/<contract>`, with a remark in brackets where a world has the contract twice. */
export const contractNamedBy = (id: string) =>
  id === "identity8004" ? "IdentityRegistry" : id.replace(/^.*\/|\(.*\)$/g, "");

const knownContract = z.preprocess(
  (entry) => (typeof entry === "string" ? { address: entry } : entry),
  provenanceSchema.extend({ address: addressSchema }),
);

const attachSchema = z
  .strictObject({
    schema: z.literal("foga.attach/1"),
    chainId: bookSchema.shape.chainId,
    worldId: bookSchema.shape.worldId.optional(),
    parameters: bookSchema.shape.parameters,
    contracts: z.record(z.string().trim(), knownContract),
  })
  .transform(({ schema: _, contracts, ...world }): Attachment => {
    const entries = Object.entries(contracts).map(([id, { address, ...attached }]) => [
      id,
      { address, contract: contractNamedBy(id), attached },
    ]);
    return { ...world, contracts: Object.fromEntries(entries) };
  });

const ATTACH_FILE = {
  noun: "a list of contracts to attach",
  schema: z.discriminatedUnion("schema", [attachSchema, bookSchema]),
  next: "Correct it; docs/worlds.md shows the form.",
};

/** Reads a `foga.attach/1` file or an address book, by its path or by the name of a shipped one, such as `sepolia`. */
export async function readAttachment(source: string): Promise<Attachment> {
  const chainId = shippedChainId(source);
  const attachment = await readJsonFile((chainId && shippedAddresses(chainId)) || source, ATTACH_FILE);
  if (attachment !== undefined) return attachment;
  throw new FogaError(`${source} does not exist.`, {
    next: "Name a foga.attach/1 file, an address book, or a chain that has a shipped one, such as sepolia.",
  });
}
