import { requireWallet, walletDir } from "../../node/keys/wallet.ts";
import type { WalletArguments } from "../wallet/tasks.ts";
import { atDesk } from "./desk.ts";
import { setLogin } from "./identity.ts";

export default (args: WalletArguments) =>
  atDesk(args, async ({ store, terminal }) => {
    const wallet = await requireWallet(walletDir(args));
    await setLogin(store, wallet);
    terminal.line(`Logged in with ${wallet.dir}. Its owner, ${wallet.addresses.owner}, is the authority of new tasks.`);
    terminal.document({ wallet: wallet.dir, addresses: wallet.addresses });
  });
