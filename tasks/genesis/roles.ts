import { readFileSync } from "node:fs";
import { validateMnemonic } from "@scure/bip39";
import { type Address, concat, type Hex, isHex, keccak256, stringToHex, toHex } from "viem";
import { english, mnemonicToAccount, type PrivateKeyAccount, privateKeyToAccount } from "viem/accounts";
import { DEVELOPMENT_PHRASE } from "../../core/chain/development.ts";
import { FogaError } from "../../core/errors.ts";

/** In the order of their derivation paths. */
export const ROLES = [
  "W",
  "G",
  "owner.A",
  "owner.B",
  "owner.C",
  "operator.A",
  "operator.B",
  "operator.C",
  "E",
  "J1",
  "J2",
  "J3",
] as const;

export type Role = (typeof ROLES)[number];

export type RoleKey = {
  address: Address;
  account: PrivateKeyAccount;
  /** A secret that only this role can derive, different for each purpose. */
  secret(purpose: string): Hex;
};

type Environment = Record<string, string | undefined>;

/** Hardhat's node funds this many accounts of the development phrase. */
const WELL_KNOWN_ACCOUNTS = 20;

/** The twelve keys: from the phrase in the environment or, on a development chain, from the well-known one. */
export function roleKeys(isDevelopment: boolean, env: Environment = process.env): Record<Role, RoleKey> {
  const phrase = isDevelopment ? DEVELOPMENT_PHRASE : phraseIn(env);
  const derived = keysOf(phrase, ROLES.length);
  const wellKnown = isDevelopment ? [] : keysOf(DEVELOPMENT_PHRASE, WELL_KNOWN_ACCOUNTS);

  const entries = ROLES.map((role, index) => {
    const key = ownKeyOf(role, env) ?? (derived[index] as Hex);
    if (wellKnown.includes(key)) {
      throw new FogaError(`The key of ${role} is a well-known development key, and this is not a development chain.`, {
        next: "Give the genesis a phrase of your own in FOGA_MNEMONIC or FOGA_MNEMONIC_FILE.",
      });
    }
    const account = privateKeyToAccount(key);
    const secret = (purpose: string) => keccak256(concat([key, stringToHex(purpose)]));
    return [role, { address: account.address, account, secret }];
  });
  return Object.fromEntries(entries);
}

function keysOf(phrase: string, count: number): Hex[] {
  const parent = mnemonicToAccount(phrase, { path: "m/44'/60'/0'/0" }).getHdKey();
  return Array.from({ length: count }, (_, index) => toHex(parent.deriveChild(index).privateKey as Uint8Array));
}

function phraseIn({ FOGA_MNEMONIC, FOGA_MNEMONIC_FILE }: Environment): string {
  const text = FOGA_MNEMONIC ?? (FOGA_MNEMONIC_FILE && readFileSync(FOGA_MNEMONIC_FILE, "utf8"));
  const phrase = text?.trim().toLowerCase().split(/\s+/).join(" ");
  if (phrase && validateMnemonic(phrase, english)) return phrase;

  const cause = phrase ? "The given phrase is not a valid BIP-39 phrase." : "A public chain needs keys of your own.";
  throw new FogaError(cause, { next: "Put the phrase in FOGA_MNEMONIC, or in the file named by FOGA_MNEMONIC_FILE." });
}

function ownKeyOf(role: Role, env: Environment): Hex | undefined {
  const variable = `FOGA_KEY_${role.toUpperCase().replace(".", "_")}`;
  const given = env[variable]?.trim().toLowerCase();
  if (!given) return undefined;

  const key = `0x${given.replace(/^0x/, "")}`;
  if (isHex(key) && key.length === 66) return key;
  throw new FogaError(`${variable} is not a private key.`, { next: "Set it to 64 hexadecimal digits, or unset it." });
}
