import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { createWallet, refuseExistingWallet, walletDir } from "../../node/keys/wallet.ts";
import { command } from "../terminal.ts";
import { describeWallet } from "./describe.ts";
import { choosePassphrase } from "./passphrase.ts";
import type { WalletArguments } from "./tasks.ts";

export default function walletNew(args: WalletArguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const dir = walletDir(args);
    refuseExistingWallet(dir);
    const passphrase = await choosePassphrase(
      hre,
      "A passphrase for the owner's and guardian's keys (none, for local use)",
    );

    const wallet = await createWallet(dir, { passphrase });
    if (!wallet.isKept) {
      throw new FogaError(`${dir} cannot be written (${wallet.refusal}), so no wallet was made.`, {
        next: "Name a folder that you can write to with --wallet, or set FOGA_HOME.",
      });
    }
    await describeWallet(terminal, wallet);
    terminal.line("Back this folder up: nobody else has these keys. Next, run `foga cell new`.");
    terminal.line("On a public chain, fund the owner alone. The birth gives the other two their gas.");
  });
}
