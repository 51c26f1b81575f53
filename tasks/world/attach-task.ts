import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import type { Book } from "../../core/world/book.ts";
import { PROGRAM } from "../invocation.ts";
import { command, shown, type Terminal } from "../terminal.ts";
import { bookOf, saveBooks } from "./books.ts";
import { connectDeployer } from "./deployer.ts";
import { missingFrom } from "./missing.ts";
import type { Network } from "./network.ts";
import { startingPoint } from "./starting-point.ts";
import type { WorldArguments } from "./tasks.ts";

type Start = Awaited<ReturnType<typeof startingPoint>>;

export default function attachTask(args: WorldArguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const { chain, named } = await connectDeployer(hre);
    const start = await startingPoint(chain, named, args);
    if (Object.keys(start.base.contracts).length === 0) {
      throw new FogaError(`No contracts are known on chain ${chain.id}.`, {
        next: `Name a file that lists them, or deploy a whole world with \`${PROGRAM} world deploy\`.`,
      });
    }
    return tell(terminal, await attach(chain, named, start), named, start.bookPath);
  });
}

/** Writes the book of these contracts, unless it is there already. */
export async function attach(chain: Chain, network: Network, { base, book, bookPath }: Start): Promise<Book> {
  if (book && Object.keys(base.contracts).every((id) => id in book.contracts)) return book;
  const made = await bookOf(chain, network.name, base.contracts, base);
  if (!network.isEphemeral) await saveBooks(made, bookPath);
  return made;
}

/** Says what a world is made of, where its book is and what comes next. */
export function tell(terminal: Terminal, book: Book, network: Network, bookPath: string, added: string[] = []) {
  const ids = Object.keys(book.contracts);
  const attached = ids.filter((id) => book.contracts[id]?.attached);
  const missing = missingFrom(book.contracts);
  const path = network.isEphemeral ? null : bookPath;
  const flags = `--network ${network.name}${bookPath === network.bookPath ? "" : ` --world ${shown(bookPath)}`}`;

  const counts = `${ids.length} contracts, ${attached.length} of them attached`;
  terminal.line(`The world ${book.worldId} has ${counts}.`);
  if (book.contracts.identity8004 && !attached.includes("identity8004")) {
    terminal.line("Its ERC-8004 registries are local ones, not the official deployment.");
  }
  terminal.line(
    path ? `Its book is ${shown(path)}.` : "It ends with this command, as its chain does. No book was written.",
  );
  if (missing.length > 0) terminal.line([`It is incomplete, and lacks ${missing.join(", ")}.`, "yellow"]);
  if (path) terminal.line(`Next: ${PROGRAM} ${missing.length > 0 ? "world deploy" : "doctor"} ${flags}`);

  const result = { worldId: book.worldId, chainId: book.chainId, book: path, attached, added, missing };
  terminal.document(result);
  return result;
}
