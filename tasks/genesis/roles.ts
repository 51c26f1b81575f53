import { readFileSync } from "node:fs";
import { validateMnemonic } from "@scure/bip39";
import { type Address, concat, type Hex, keccak256, stringToHex } from "viem";
import { english, type PrivateKeyAccount, privateKeyToAccount } from "viem/accounts";
import { DEVELOPMENT_PHRASE, keysOf, refuseWellKnownKey } from "../../core/chain/keys.ts";
import { FogaError } from "../../core/errors.ts";
import { parseKey } from "../../node/keys/key-file.ts";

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

/** The twelve keys: from the phrase in the environment or, on a development chain, from the well-known one. */
export function roleKeys(isDevelopment: boolean, env: Environment = process.env): Record<Role, RoleKey> {
  const phrase = isDevelopment ? DEVELOPMENT_PHRASE : phraseIn(env);
  const derived = keysOf(phrase, ROLES.length);

  const entries = ROLES.map((role, index) => {
    const key = ownKeyOf(role, env) ?? (derived[index] as Hex);
    const account = privateKeyToAccount(key);
    if (!isDevelopment) refuseWellKnownKey(account.address, `The key of ${role}`);
    const secret = (purpose: string) => keccak256(concat([key, stringToHex(purpose)]));
    return [role, { address: account.address, account, secret }];
  });
  return Object.fromEntries(entries);
}

function phraseIn({ FOGA_MNEMONIC, FOGA_MNEMONIC_FILE }: Environment): string {
  const text = FOGA_MNEMONIC || (FOGA_MNEMONIC_FILE && readPhrase(FOGA_MNEMONIC_FILE));
  const phrase = text?.trim().toLowerCase().split(/\s+/).join(" ");
  if (phrase && validateMnemonic(phrase, english)) return phrase;

  const cause = phrase ? "The given phrase is not a valid BIP-39 phrase." : "A public chain needs keys of your own.";
  throw new FogaError(cause, { next: "Put the phrase in FOGA_MNEMONIC, or in the file named by FOGA_MNEMONIC_FILE." });
}

function readPhrase(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    // The path is not shown, in case the phrase itself was put in this variable.
    const why = (error as NodeJS.ErrnoException).code;
    throw new FogaError(`The file that FOGA_MNEMONIC_FILE names cannot be read (${why}).`, { next: "Check its path." });
  }
}

function ownKeyOf(role: Role, env: Environment): Hex | undefined {
  const variable = `FOGA_KEY_${role.toUpperCase().replace(".", "_")}`;
  const given = env[variable]?.trim();
  return given ? parseKey(given, variable) : undefined;
}
