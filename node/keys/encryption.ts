import * as Keystore from "ox/Keystore";
import type { Hex } from "viem";
import { privateKeyToAddress } from "viem/accounts";
import { FogaError } from "../../core/errors.ts";

// Keys are encrypted as Web3 Secret Storage, version 3, so other wallets can open them too.

const MIN_PASSPHRASE_LENGTH = 8;

/** Geth's standard cost: each guess takes 256 MB. */
const COST = { n: 2 ** 18, r: 8, p: 1 };

export function encryptKey(key: Hex, passphrase: string): string {
  if (passphrase.length < MIN_PASSPHRASE_LENGTH) {
    throw new FogaError(`A passphrase needs at least ${MIN_PASSPHRASE_LENGTH} characters.`, {
      next: "Choose a longer one, such as several words.",
    });
  }
  const keystore = Keystore.encrypt(key, ...Keystore.scrypt({ password: passphrase, ...COST }));
  return JSON.stringify({ ...keystore, address: privateKeyToAddress(key).slice(2).toLowerCase() }, null, 2);
}

export function decryptKey(text: string, passphrase: string, source: string): Hex {
  try {
    const keystore = JSON.parse(text);
    return Keystore.decrypt(keystore, Keystore.toKey(keystore, { password: passphrase }));
  } catch {
    throw new FogaError(`${source} does not open with this passphrase.`, {
      next: "Check the passphrase. If it is right, the file is damaged: restore it from your backup.",
    });
  }
}
