import type { LocalAccount } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { FogaError } from "../../core/errors.ts";
import type { Role } from "../cell.ts";
import { isEncrypted, type Passphrase, parseKey, readKeyFile, readKeyText } from "./key-file.ts";
import { COLD_ROLES } from "./roles.ts";
import { walletKey } from "./wallet.ts";

type Environment = Record<string, string | undefined>;

type KeySources = {
  env: Environment;
  /** A wallet's folder. */
  wallet?: string;
  passphrase?: Passphrase;
  /** A store of secrets by their variables' names, such as Hardhat's keystore. It is asked last. */
  keystore?: (name: string) => Promise<string | undefined>;
};

export const keyVariable = (role: Role) => `FOGA_${role.toUpperCase()}_KEY`;

/** The path is not shown, in case the key itself was put in the variable. */
const fileNamedBy = (variable: string) => `The file that ${variable} names`;

/** One role's key, from the one source that has it. No other role's key is read. */
export async function loadKey(role: Role, sources: KeySources): Promise<LocalAccount | undefined> {
  const { env, wallet, passphrase, keystore } = sources;
  const variable = keyVariable(role);
  const fileVariable = `${variable}_FILE`;
  const [text, file] = [env[variable], env[fileVariable]];

  const given = [file && fileVariable, text && variable, wallet && "--wallet"].filter(Boolean);
  if (given.length > 1) {
    throw new FogaError(`The ${role}'s key is given by ${given.join(" and by ")}.`, { next: "Keep one of them." });
  }

  if (file) return readKeyFile(file, fileNamedBy(fileVariable), passphrase);
  if (text) return privateKeyToAccount(parseKey(text, variable));
  if (wallet) return walletKey(wallet, role, passphrase);

  const stored = await keystore?.(variable);
  return stored ? privateKeyToAccount(parseKey(stored, `The keystore's ${variable}`)) : undefined;
}

/** Refuses an owner's or a guardian's key file that is not encrypted. */
export async function refusePlainColdKeys(env: Environment): Promise<void> {
  for (const variable of COLD_ROLES.map((role) => `${keyVariable(role)}_FILE`)) {
    const path = env[variable];
    if (!path || isEncrypted(await readKeyText(path, fileNamedBy(variable)))) continue;
    throw new FogaError(`${fileNamedBy(variable)} holds its key in the clear, and this is not a development chain.`, {
      next: "Use an encrypted key file, a wallet of `foga wallet new`, or Hardhat's keystore.",
    });
  }
}

const OTHER_SECRET = /^FOGA_(MNEMONIC(_FILE)?|DEPLOYER_PK|KEY_\w+|(OWNER|GUARDIAN)_KEY(_FILE)?|PASSPHRASE)$/i;

/** The names of the variables that hold, or would unlock, a key other than the operator's. */
export const strangeKeys = (env: Environment): string[] =>
  Object.keys(env)
    .filter((name) => env[name] && OTHER_SECRET.test(name))
    .sort();

/** The account's limits bind only the operator, so a node must not run where it could reach another key. */
export function refuseOtherKeys(env: Environment): void {
  const names = strangeKeys(env);
  if (names.length === 0) return;
  throw new FogaError(`A node holds the operator's key alone, but its environment has ${names.join(", ")}.`, {
    next: `Start it without ${names.length === 1 ? "that variable" : "those variables"}.`,
  });
}
