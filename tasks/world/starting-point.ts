import { resolve } from "node:path";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { type Attachment, readAttachment } from "../../core/world/attachment.ts";
import type { Book } from "../../core/world/book.ts";
import { shippedAddresses } from "../../core/world/shipped.ts";
import { networkOn } from "../networks/fork.ts";
import { shown } from "../terminal.ts";
import { assertWorldIds } from "./missing.ts";
import type { Network } from "./network.ts";
import { lookUpWorld, mayStartAnew, mismatchOf } from "./provide.ts";
import type { WorldArguments } from "./tasks.ts";

/**
 * What a world has before anything is added: the contracts of its book and of the file that was named. With neither,
 * it has those that are known to be on its chain. `book` is the one that `bookPath` holds now.
 */
export async function startingPoint(chain: Chain, network: Network, { file, world, anyChain }: WorldArguments) {
  if (world !== undefined && !world.endsWith(".json")) {
    throw new FogaError(`${world} cannot be an address book.`, { next: "Give --world a name that ends in .json." });
  }
  const bookPath = world === undefined ? networkOn(chain, network).bookPath : resolve(world);
  const found = await lookUpWorld(chain, network, world);
  const isOwn = resolve(found.path) === bookPath;
  // A file of the user's starts a world of its own, beside one that is only shipped or forked.
  const existing = isOwn || file === undefined ? await standing(chain, found) : undefined;

  const source = file ?? (existing ? undefined : shippedAddresses(chain.fork?.chainId ?? chain.id));
  const given = source === undefined ? undefined : await checked(chain, source, anyChain);
  assertWorldIds(existing?.contracts ?? {}, shown(found.path));
  if (existing && given) assertAgreement(existing, given, bookPath);

  const contracts = { ...given?.contracts, ...existing?.contracts };
  const parameters = (given?.parameters || existing?.parameters) && { ...existing?.parameters, ...given?.parameters };
  const base: Attachment = { ...given, ...existing, chainId: chain.id, parameters, contracts };
  return { base, bookPath, book: isOwn ? existing : undefined };
}

/** A book that no longer fits its chain is replaced only where that chain is a local one that has been reset. */
async function standing(chain: Chain, { path, book }: { path: string; book?: Book }): Promise<Book | undefined> {
  const fault = book && (await mismatchOf(chain, book));
  if (fault === undefined) return book;
  if (mayStartAnew(chain, book)) return undefined;
  throw new FogaError(`The address book ${shown(path)} ${fault}.`, {
    next: "Use an endpoint of that book's chain, or name a new book with --world.",
  });
}

async function checked(chain: Chain, source: string, anyChain: boolean): Promise<Attachment> {
  const read = await readAttachment(source);
  assertWorldIds(read.contracts, shown(source));

  // On another chain the same contracts are another world, so the id stays behind.
  const isMoved = read.chainId !== chain.id && (anyChain || read.chainId === chain.fork?.chainId);
  const given = isMoved ? { ...read, chainId: chain.id, worldId: undefined, firstBlockHash: undefined } : read;
  const fault = await mismatchOf(chain, given);
  if (fault === undefined) return given;
  throw new FogaError(`${shown(source)} ${fault}.`, {
    next: given.chainId === chain.id ? "Correct it." : "Choose its chain with --network, or give --any-chain.",
  });
}

/** Cells live at a book's addresses, so a book is only ever added to. */
function assertAgreement(book: Book, given: Attachment, bookPath: string): void {
  for (const [id, { address }] of Object.entries(book.contracts)) {
    const other = given.contracts[id]?.address ?? address;
    if (other === address) continue;
    throw new FogaError(`The world in ${shown(bookPath)} has its ${id} at ${address}, not at ${other}.`, {
      next: "For a second world on this chain, name a new book with --world.",
    });
  }
}
