import type { Address } from "viem";
import { FogaError } from "../../core/errors.ts";
import type { CellStore } from "../../core/store/store.ts";
import { createWallet, readWallet, requireWallet, type Wallet, walletDir } from "../../node/keys/wallet.ts";
import type { Desk } from "./desk.ts";

const LOGIN = "login";

/** For someone who has no wallet. It leaves the default wallet's place free for one with a passphrase. */
const spareDir = () => walletDir({ name: "code" });

export const setLogin = (store: CellStore, wallet: Wallet | undefined) => store.facts.set(LOGIN, wallet?.dir);

export async function loggedInWallet(store: CellStore): Promise<Wallet | undefined> {
  const dir = await store.facts.get<string | null>(LOGIN);
  return dir ? requireWallet(dir) : undefined;
}

/** The wallets that speak for the user, the first by choice: the one logged in, or else those in the usual places. */
export async function ownWallets(store: CellStore): Promise<Wallet[]> {
  const chosen = await loggedInWallet(store);
  const found = chosen ? [chosen] : await Promise.all([walletDir(), spareDir()].map(readWallet));
  return found.filter((wallet) => wallet !== undefined);
}

/** The user as an authority. It is the owner's key that signs, since the operator's is a running node's. */
export async function ownAddress({ store, terminal }: Desk): Promise<Address> {
  const [known] = await ownWallets(store);
  if (known) return known.addresses.owner;

  const made = await createWallet(spareDir());
  if (!made.isKept) throw new FogaError(`${made.dir} cannot be written (${made.refusal}).`, { next: "Set FOGA_HOME." });
  terminal.line(`You have no wallet, so one was made to sign with, without a passphrase: ${made.dir}`);
  return made.addresses.owner;
}
