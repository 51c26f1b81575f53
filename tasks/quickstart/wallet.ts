import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { createWallet, readWallet, walletKey } from "../../node/keys/wallet.ts";
import type { Terminal } from "../terminal.ts";
import { askPassphrase } from "../wallet/passphrase.ts";

export type Wallet = Awaited<ReturnType<typeof provideWallet>>;

/** The wallet's `dir` is undefined if its keys are in memory alone. */
export async function provideWallet(terminal: Terminal, dir: string, hre: HardhatRuntimeEnvironment) {
  const found = await readWallet(dir);
  if (found !== undefined) {
    terminal.line(`Using the wallet in ${dir}.`);
    const keyOf = (role: "owner" | "operator") => walletKey(dir, role, () => askPassphrase(hre, role));
    return { ...found, keys: { owner: await keyOf("owner"), operator: await keyOf("operator") } };
  }

  const { addresses, keys, isKept, refusal } = await createWallet(dir);
  if (isKept) terminal.line(`Made a wallet in ${dir}.`);
  else terminal.line([`${dir} cannot be written (${refusal}), so this run's keys end with it.`, "yellow"]);
  return { dir: isKept ? dir : undefined, addresses, keys };
}
