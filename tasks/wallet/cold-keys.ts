import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import type { Home } from "../../node/home.ts";
import { COLD_ROLES } from "../../node/keys/roles.ts";
import { refusePlainColdKeys } from "../../node/keys/sources.ts";
import { encryptWallet, plainColdRoles, readWallet, walletDir } from "../../node/keys/wallet.ts";
import { shown, type Terminal } from "../terminal.ts";
import { choosePassphrase } from "./passphrase.ts";

type Hre = HardhatRuntimeEnvironment;

/** Off a development chain, no account is made for an owner or a guardian whose key lies on this disk in the clear. */
export async function protectColdKeys(
  { chain, config }: Home,
  args: { wallet?: string },
  hre: Hre,
  terminal: Terminal,
) {
  if (chain.isDevelopment) return;
  await refusePlainColdKeys(process.env);

  const wallet = await readWallet(walletDir({ wallet: args.wallet }));
  const isThisCells = COLD_ROLES.some((role) => wallet?.addresses[role] === config.identity[role]);
  if (wallet && isThisCells) await encryptColdKeys(wallet.dir, hre, terminal);
}

export async function encryptColdKeys(dir: string, hre: Hre, terminal: Terminal): Promise<void> {
  const plain = await plainColdRoles(dir);
  if (plain.length === 0) return;

  const whose = plain.map((role) => `${role}'s`).join(" and ");
  const passphrase = await choosePassphrase(hre, `A new passphrase for the ${whose} key`);
  if (passphrase === undefined) {
    throw new FogaError(
      `The ${whose} key in ${shown(dir)} must be encrypted for a public chain, which needs a passphrase.`,
      {
        next: "Run this in a terminal and choose one, or give it in FOGA_PASSPHRASE.",
      },
    );
  }
  await encryptWallet(dir, passphrase);
  terminal.line(`Encrypted the ${whose} key. The passphrase cannot be recovered. Replace any plain backup.`);
}
