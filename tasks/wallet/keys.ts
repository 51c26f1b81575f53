import { configVariable } from "hardhat/config";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { LocalAccount } from "viem";
import { FogaError } from "../../core/errors.ts";
import type { Role } from "../../node/cell.ts";
import { keyVariable, loadKey } from "../../node/keys/sources.ts";
import { readWallet, walletDir, walletKey } from "../../node/keys/wallet.ts";
import { askPassphrase } from "./passphrase.ts";

type Hre = HardhatRuntimeEnvironment;

/** A role's key from its file, its variable, `--wallet` or Hardhat's keystore. */
export function findKey(role: Role, { wallet }: { wallet?: string }, hre: Hre): Promise<LocalAccount | undefined> {
  const passphrase = () => askPassphrase(hre, role);
  return loadKey(role, { env: process.env, wallet, passphrase, keystore: (name) => fromKeystore(hre, name) });
}

/** As `findKey`, or else from the default wallet. `otherWay` says how to go on without the key. */
export async function requireKey(
  role: Role,
  args: { wallet?: string },
  hre: Hre,
  otherWay?: string,
): Promise<LocalAccount> {
  const key = await findKey(role, args, hre);
  if (key !== undefined) return key;

  const wallet = await readWallet(walletDir());
  if (wallet === undefined) throw missingKey(role, otherWay);
  return walletKey(wallet.dir, role, () => askPassphrase(hre, role));
}

export function missingKey(role: Role, otherWay = ""): FogaError {
  const variable = keyVariable(role);
  return new FogaError(`This command needs the ${role}'s key.`, {
    next: `Give --wallet, set ${variable}_FILE or ${variable}, or run \`foga keystore set ${variable}\`. ${otherWay}`.trim(),
  });
}

/** With a default, the keystore asks for its password only if it has this name. */
export function fromKeystore({ hooks }: Hre, name: string): Promise<string> {
  const variable = { ...configVariable(name), default: "" };
  return hooks.runHandlerChain("configurationVariables", "fetchValue", [variable], async () => "");
}
