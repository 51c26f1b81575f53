import { type Address, type Hex, isAddressEqual, toHex } from "viem";
import { mnemonicToAccount, privateKeyToAddress } from "viem/accounts";
import { FogaError } from "../errors.ts";

/** Local nodes fund the first keys of this phrase, and everyone knows them. */
export const DEVELOPMENT_PHRASE = "test test test test test test test test test test test junk";

const FUNDED_BY_LOCAL_NODES = 20;

/** The first private keys of a BIP-39 phrase, at `m/44'/60'/0'/0/i`. */
export function keysOfPhrase(phrase: string, count: number): Hex[] {
  const parent = mnemonicToAccount(phrase, { path: "m/44'/60'/0'/0" }).getHdKey();
  return Array.from({ length: count }, (_, index) => toHex(parent.deriveChild(index).privateKey as Uint8Array));
}

let wellKnown: Address[] | undefined;

/** Call it for each key that is to be used on a chain that is not a development chain. */
export function refuseWellKnownKey(address: Address, whose: string): void {
  wellKnown ??= keysOfPhrase(DEVELOPMENT_PHRASE, FUNDED_BY_LOCAL_NODES).map(privateKeyToAddress);
  if (!wellKnown.some((known) => isAddressEqual(known, address))) return;
  throw new FogaError(`${whose} is a well-known development key, and this is not a development chain.`, {
    next: "Use a key of your own.",
  });
}
