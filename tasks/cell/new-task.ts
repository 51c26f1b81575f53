import { resolve } from "node:path";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Address } from "viem";
import { FogaError } from "../../core/errors.ts";
import { newCell } from "../../features/birth/new-cell.ts";
import { address } from "../../node/fields.ts";
import { type ByRole, byRole } from "../../node/keys/roles.ts";
import { requireWallet, walletDir } from "../../node/keys/wallet.ts";
import { command, shown } from "../terminal.ts";
import { networkOf } from "../world/network.ts";
import { bookPathOf, isUrl } from "../world/source.ts";
import { optionValue } from "./arguments.ts";
import type { CellArguments } from "./options.ts";

type Hre = HardhatRuntimeEnvironment;
type Arguments = CellArguments &
  Partial<ByRole<string>> & {
    name: string;
    description?: string;
    world?: string;
    store?: string;
    sharesStore: boolean;
  };

export default function cellNew(args: Arguments, hre: Hre) {
  return command(args.json, async (terminal) => {
    const { cell: configPath, name, description, store } = args;
    const sharesStore = args.sharesStore || undefined;
    if (sharesStore && !store) throw new FogaError("--shares-store needs --store, to name the store that is shared.");
    const roles = await rolesOf(args);
    const world = args.world === undefined ? networkBook(hre) : await bookPathOf(args.world);
    const worldSource = args.world !== undefined && isUrl(args.world) ? args.world : undefined;
    const rpc = args.rpc ?? (await localUrl(hre));
    await newCell({ configPath, name, description, world, store, roles, rpc, overrides: { worldSource, sharesStore } });

    terminal.line(`Wrote ${shown(resolve(configPath))}. Its policy becomes the account's caps, so set that first.`);
    terminal.line("Then run `foga cell init`.");
    terminal.document({ cell: resolve(configPath), name, ...roles });
  });
}

/** The addresses that were given, and the wallet's for the rest. */
async function rolesOf(args: Arguments): Promise<ByRole<Address>> {
  const given = byRole((role) => optionValue(`--${role}`, address, args[role]));
  const { owner, operator, guardian } = given;
  if (owner && operator && guardian) return { owner, operator, guardian };

  const { addresses } = await requireWallet(walletDir({ wallet: args.wallet }));
  return byRole((role) => given[role] ?? addresses[role]);
}

function networkBook(hre: Hre): string {
  if (hre.globalOptions.network) return networkOf(hre).bookPath;
  throw new FogaError("A cell needs a world.", {
    next: "Name its address book with --world, or its network with --network. To try FOGA out, run `foga quickstart`.",
  });
}

/** The URL of a network on this machine. Any other may hold a key, which stays in Hardhat's configuration. */
async function localUrl(hre: Hre): Promise<string | undefined> {
  const network = hre.globalOptions.network ? hre.config.networks[networkOf(hre).name] : undefined;
  const url = network?.type === "http" ? await network.url.get().catch(() => "") : "";
  return /^http:\/\/(localhost|127\.0\.0\.1)(:\d+)?\/?$/.test(url) ? url : undefined;
}
