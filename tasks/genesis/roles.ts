import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { validateMnemonic } from "@scure/bip39";
import { type Address, concat, type Hex, keccak256, stringToHex } from "viem";
import { english, type PrivateKeyAccount, privateKeyToAccount } from "viem/accounts";
import { DEVELOPMENT_PHRASE, keysOfPhrase, refuseWellKnownKey } from "../../core/chain/keys.ts";
import { FogaError } from "../../core/errors.ts";
import { fogaHome } from "../../core/places.ts";
import { parseKey } from "../../node/keys/key-file.ts";
import { PROGRAM } from "../invocation.ts";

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

export type RoleKeys = Record<Role, RoleKey>;

type Environment = Record<string, string | undefined>;

export const byRole = <T>(of: (role: Role, index: number) => T) =>
  Object.fromEntries(ROLES.map((role, index) => [role, of(role, index)])) as Record<Role, T>;

export const addressesOf = (keys: RoleKeys) => byRole((role) => keys[role].address);

/** Where the phrase is kept, unless it is in FOGA_MNEMONIC. */
export const phrasePath = (env: Environment = process.env) =>
  resolve(env.FOGA_MNEMONIC_FILE || join(fogaHome(), "genesis.phrase"));

/** The twelve private keys: from the user's phrase or, on a development chain, from the well-known one. */
export function privateKeysOf(isDevelopment: boolean, env: Environment = process.env): Record<Role, Hex> {
  const derived = keysOfPhrase(isDevelopment ? DEVELOPMENT_PHRASE : phraseIn(env), ROLES.length);
  return byRole((role, index) => ownKeyOf(role, env) ?? (derived[index] as Hex));
}

export function roleKeys(isDevelopment: boolean, env: Environment = process.env): RoleKeys {
  const keys = privateKeysOf(isDevelopment, env);
  return byRole((role) => {
    const account = privateKeyToAccount(keys[role]);
    if (!isDevelopment) refuseWellKnownKey(account.address, `The key of ${role}`);
    const secret = (purpose: string) => keccak256(concat([keys[role], stringToHex(purpose)]));
    return { address: account.address, account, secret };
  });
}

function phraseIn(env: Environment): string {
  const phrase = (env.FOGA_MNEMONIC || readPhrase(env)).trim().toLowerCase().split(/\s+/).join(" ");
  if (validateMnemonic(phrase, english)) return phrase;
  throw new FogaError("The given phrase is not a valid BIP-39 phrase.", { next: "Check its words and their order." });
}

function readPhrase(env: Environment): string {
  try {
    return readFileSync(phrasePath(env), "utf8");
  } catch (error) {
    const why = (error as NodeJS.ErrnoException).code;
    if (!env.FOGA_MNEMONIC_FILE && why === "ENOENT") {
      throw new FogaError("A public chain needs keys of your own.", {
        next: `Run \`${PROGRAM} keys new\`, or give a phrase in FOGA_MNEMONIC or the file that FOGA_MNEMONIC_FILE names.`,
      });
    }
    // A given path is not shown, in case the phrase itself was put in that variable.
    const file = env.FOGA_MNEMONIC_FILE ? "The file that FOGA_MNEMONIC_FILE names" : phrasePath(env);
    throw new FogaError(`${file} cannot be read (${why}).`, { next: "Check its path." });
  }
}

function ownKeyOf(role: Role, env: Environment): Hex | undefined {
  const variable = `FOGA_KEY_${role.toUpperCase().replace(".", "_")}`;
  const given = env[variable]?.trim();
  return given ? parseKey(given, variable) : undefined;
}
