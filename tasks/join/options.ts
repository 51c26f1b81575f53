import { resolve } from "node:path";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { CHAINS, type PublicChain } from "../../core/net/chains.ts";
import { shippedBook } from "../../core/world/shipped.ts";
import { plainName } from "../../node/config.ts";
import { parseListen } from "../../node/entrances/http/sites.ts";
import { amount } from "../../node/fields.ts";
import { optionValue } from "../cell/arguments.ts";
import { PROGRAM } from "../invocation.ts";
import { isUrl } from "../world/source.ts";

type Texts = "chain" | "world" | "rpc" | "wallet" | "name" | "skills" | "publicUrl" | "listen" | "model" | "modelName";

export type JoinArguments = Partial<Record<Texts | "minWei", string>> &
  Record<"noWait" | "serveOnly" | "noServe" | "json", boolean>;

export type JoinOptions = ReturnType<typeof readOptions>;

const publicUrl = z.url({ protocol: /^https?$/, error: "must be a URL that begins with https://" });

/** Refuses bad options before anything is made. `network` is Hardhat's, which can also name the chain. */
export function readOptions(args: JoinArguments, network?: string) {
  const { listen, model, noServe, serveOnly } = args;
  if (noServe && (serveOnly || listen !== undefined || model !== undefined)) {
    throw new FogaError("--no-serve leaves no use for --serve-only, --listen or --model.", { next: "Drop one side." });
  }
  if (serveOnly && model !== undefined) {
    throw new FogaError("--model has no use with --serve-only.", { next: "Keep one of them." });
  }
  if (listen !== undefined) parseListen(listen);

  return {
    ...args,
    network,
    ...worldOf(args, network),
    name: optionValue("--name", plainName, args.name),
    skills: skillsOf(args.skills),
    publicUrl: optionValue("--public-url", publicUrl, args.publicUrl),
    minWei: optionValue("--min-wei", amount, args.minWei),
  };
}

/** `source` is what tells the same command from another, and `world` is a path or a URL. */
function worldOf({ chain, world }: JoinArguments, network?: string): { source: string; world: string } {
  if (chain !== undefined && world !== undefined) {
    throw new FogaError("Both --chain and --world name a world.", { next: "Keep one of them." });
  }
  if (world !== undefined) {
    const source = isUrl(world) ? world.trim() : resolve(world);
    return { source, world: source };
  }

  const { name, chainId } = chainNamed(chain ?? network);
  const shipped = shippedBook(chainId);
  if (shipped) return { source: name, world: shipped };
  throw new FogaError(`No world is shipped for ${name}.`, {
    next: `Name one with --world, or deploy one with \`${PROGRAM} world deploy --network ${name}\`.`,
  });
}

function chainNamed(typed: string | undefined): PublicChain {
  const letters = (name: string) => name.toLowerCase().replace(/[\s_-]/g, "");
  const found = CHAINS.find(({ name }) => letters(name) === letters(typed ?? ""));
  if (found) return found;
  throw new FogaError(typed === undefined ? "There is no world to join." : `No chain is known as ${typed}.`, {
    next: "Give --chain sepolia, or a world's address book with --world and its chain's URL with --rpc.",
  });
}

function skillsOf(typed: string | undefined): string[] | undefined {
  if (typed?.trim().toLowerCase() === "none") return [];
  return typed === undefined ? undefined : [...new Set(typed.split(/[\s,]+/).filter(Boolean))];
}
