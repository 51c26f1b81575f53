import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { BirthOptions } from "../../features/birth/birth.ts";
import type { Identity } from "../../features/birth/identity.ts";
import { loadConfig } from "../../node/config-file.ts";
import { amount } from "../../node/fields.ts";
import { columns, type Terminal } from "../terminal.ts";
import { protectColdKeys } from "../wallet/cold-keys.ts";
import { requireKey } from "../wallet/keys.ts";
import { optionValue } from "./arguments.ts";
import { endpointsFor } from "./endpoints.ts";
import type { CellArguments } from "./options.ts";

export type OwnerArguments = CellArguments & { capitalWei?: string };

/** What a birth and a migration both take from the command line. */
export async function ownerOptions(
  args: OwnerArguments,
  hre: HardhatRuntimeEnvironment,
  terminal: Terminal,
): Promise<BirthOptions> {
  // A bad file is told before anyone is asked for a passphrase.
  await loadConfig(args.cell);
  return {
    configPath: args.cell,
    capital: optionValue("--capital-wei", amount, args.capitalWei),
    endpoints: await endpointsFor(args, hre),
    keys: { owner: await requireKey("owner", args, hre) },
    onStep: (step) => terminal.line(`${step}...`),
    beforeSending: (home) => protectColdKeys(home, args, hre, terminal),
  };
}

export function printIdentity(terminal: Terminal, cell: Identity & { account: string }): void {
  const rows = [
    ["account", cell.account],
    ["agent", String(cell.agentId)],
    ["unit", String(cell.unitId)],
    ["record", cell.recordId],
    ["binding", cell.bindingId],
  ];
  for (const line of columns(rows)) terminal.line("  ", line);
}
