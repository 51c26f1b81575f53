import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { bearCell } from "../../features/birth/birth.ts";
import { walletDir } from "../../node/keys/wallet.ts";
import { PROGRAM } from "../invocation.ts";
import { printShortAdvice } from "../preflight/advice.ts";
import { command, shown } from "../terminal.ts";
import { type OwnerArguments, ownerOptions, printIdentity } from "./as-owner.ts";

export default function cellInit(args: OwnerArguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const born = await bearCell(await ownerOptions(args, hre, terminal));

    terminal.line([
      born.sent === 0 ? "The cell is born, and nothing more had to be sent." : "The cell is born.",
      "green",
    ]);
    printIdentity(terminal, born);
    const serve = `${PROGRAM} node serve --wallet ${shown(walletDir({ wallet: args.wallet }))}`;
    terminal.line(`Offer a skill with \`${PROGRAM} cell skill_mint\`, then run \`${serve}\`.`);
    if (!born.isDevelopment) await printShortAdvice(terminal, { configPath: args.cell, wallet: args.wallet });
    terminal.document(born);
  });
}
