import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { requireWallet, walletDir } from "../../node/keys/wallet.ts";
import { command } from "../terminal.ts";
import { encryptColdKeys } from "./cold-keys.ts";
import { describeWallet } from "./describe.ts";
import type { WalletArguments } from "./tasks.ts";

export default function walletEncrypt(args: WalletArguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const wallet = await requireWallet(walletDir(args));
    await encryptColdKeys(wallet.dir, hre, terminal);
    await describeWallet(terminal, wallet);
  });
}
