import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Address, LocalAccount } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { assertWritableFolder, replaceFile } from "../../core/files.ts";
import { readJsonFile } from "../../core/formats/json-file.ts";
import { fogaHome } from "../../core/places.ts";
import type { Role } from "../cell.ts";
import { plainName } from "../config.ts";
import { address } from "../fields.ts";
import { isEncrypted, type Passphrase, parseKey, readKeyFile, readKeyText } from "./key-file.ts";
import { type ByRole, byRole, COLD_ROLES, ROLES } from "./roles.ts";

/** A folder with a key file for each role, and their addresses in `wallet.json`. */
export type Wallet = { dir: string; addresses: ByRole<Address> };

/** If the disk refused it, its keys are in memory alone, which will do for a local trial and nothing else. */
export type NewWallet = Wallet & { keys: ByRole<LocalAccount>; isKept: boolean; refusal?: string };

const INDEX = {
  noun: "a wallet's list of addresses",
  schema: z.object({ schema: z.literal("foga.wallet/1"), addresses: z.object(byRole(() => address)) }),
  next: "Restore it from your backup of the wallet.",
};

const indexPath = (dir: string) => join(dir, "wallet.json");
const indexOf = (addresses: Wallet["addresses"]) => JSON.stringify({ schema: "foga.wallet/1", addresses }, null, 2);
export const keyPath = (dir: string, role: Role) => join(dir, `${role}.key`);

/** A folder as it is given, a named wallet's, or the default wallet's. */
export function walletDir({ wallet, name }: { wallet?: string; name?: string } = {}): string {
  if (name === undefined) return resolve(wallet ?? join(fogaHome(), "wallet"));
  if (wallet !== undefined)
    throw new FogaError("A wallet is given by both name and folder.", { next: "Keep one of them." });

  const { data, error } = plainName.safeParse(name);
  if (error)
    throw new FogaError("A wallet's name may hold only letters, digits and ._-", {
      next: "For a folder, use --wallet.",
    });
  return join(fogaHome(), "wallets", data);
}

export function refuseExistingWallet(dir: string): void {
  const existing = [indexPath(dir), ...ROLES.map((role) => keyPath(dir, role))].find(existsSync);
  if (existing === undefined) return;
  throw new FogaError(`${existing} exists, and a wallet is never overwritten.`, {
    next: "Use that wallet, or make another with --name or --wallet.",
  });
}

/** Makes three keys, offline. With a passphrase, the owner's and the guardian's reach the disk only encrypted. */
export async function createWallet(dir: string, { passphrase }: { passphrase?: string } = {}): Promise<NewWallet> {
  refuseExistingWallet(dir);
  const secrets = byRole(generatePrivateKey);
  const keys = byRole((role) => privateKeyToAccount(secrets[role]));
  const addresses = byRole((role) => keys[role].address);

  const texts: ByRole<string> = { ...secrets };
  if (passphrase !== undefined) {
    const { encryptKey } = await import("./encryption.ts");
    for (const role of COLD_ROLES) texts[role] = encryptKey(secrets[role], passphrase);
  }
  const files = [
    ...ROLES.map((role) => [keyPath(dir, role), texts[role]] as const),
    // Last, because this file is taken to mean that the wallet is whole.
    [indexPath(dir), indexOf(addresses)] as const,
  ];

  const written: string[] = [];
  try {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    for (const [path, text] of files) {
      await writeFile(path, `${text}\n`, { flag: "wx", mode: 0o600, flush: true });
      written.push(path);
    }
    return { dir, addresses, keys, isKept: true };
  } catch (error) {
    for (const path of written) await rm(path);
    return { dir, addresses, keys, isKept: false, refusal: (error as NodeJS.ErrnoException).code };
  }
}

/** Gives a wallet a new operator's key. The old one stays beside it under its address, since it may hold ether. */
export async function rotateOperator({ dir, addresses }: Wallet): Promise<Wallet> {
  await assertWritableFolder(dir);
  const path = keyPath(dir, "operator");
  if (existsSync(path)) {
    const { address } = await readKeyFile(path, path);
    await rename(path, join(dir, `operator-${address}.key`));
  }

  const secret = generatePrivateKey();
  const next = { ...addresses, operator: privateKeyToAccount(secret).address };
  await writeFile(path, `${secret}\n`, { flag: "wx", mode: 0o600, flush: true });
  await replaceFile(indexPath(dir), `${indexOf(next)}\n`);
  return { dir, addresses: next };
}

/** A wallet's addresses, or undefined if the folder holds no wallet. No key is read. */
export async function readWallet(dir: string): Promise<Wallet | undefined> {
  const index = await readJsonFile(indexPath(dir), INDEX);
  return index && { dir, addresses: index.addresses };
}

export async function requireWallet(dir: string): Promise<Wallet> {
  const wallet = await readWallet(dir);
  if (wallet !== undefined) return wallet;
  throw new FogaError(`There is no wallet in ${dir}.`, {
    next: "Name a wallet's folder, or make one with `foga wallet new`.",
  });
}

export async function walletKey(dir: string, role: Role, passphrase?: Passphrase): Promise<LocalAccount> {
  const { addresses } = await requireWallet(dir);
  const path = keyPath(dir, role);
  const key = await readKeyFile(path, path, passphrase);
  if (key.address === addresses[role]) return key;
  throw new FogaError(`${path} is the key of ${key.address}, but the wallet's ${role} is ${addresses[role]}.`, {
    next: INDEX.next,
  });
}

/** How the wallet keeps a key. One that was moved to another machine is `absent`. */
export async function keptAs(dir: string, role: Role): Promise<"encrypted" | "plain" | "absent"> {
  const path = keyPath(dir, role);
  if (!existsSync(path)) return "absent";
  return isEncrypted(await readKeyText(path, path)) ? "encrypted" : "plain";
}

/** Those of the owner's and the guardian's keys that the wallet keeps unencrypted. */
export async function plainColdRoles(dir: string): Promise<Role[]> {
  const kept = await Promise.all(COLD_ROLES.map((role) => keptAs(dir, role)));
  return COLD_ROLES.filter((_, index) => kept[index] === "plain");
}

export async function encryptWallet(dir: string, passphrase: string): Promise<void> {
  const { encryptKey } = await import("./encryption.ts");
  for (const role of await plainColdRoles(dir)) {
    const path = keyPath(dir, role);
    await replaceFile(path, `${encryptKey(parseKey(await readKeyText(path, path), path), passphrase)}\n`);
  }
}
