import { readFile, stat } from "node:fs/promises";
import type { Hex } from "viem";
import { type PrivateKeyAccount, privateKeyToAccount } from "viem/accounts";
import { FogaError } from "../../core/errors.ts";

/** Gives the passphrase of an encrypted key. It is asked only if there is one. */
export type Passphrase = string | (() => Promise<string>);

const MAX_BYTES = 16_384;
const CURVE_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;

/** A key as people paste it. `source` says where it came from; no message shows the text itself. */
export function parseKey(text: string, source: string): Hex {
  const [, digits] = /^(?:0x)?([0-9a-f]{64})$/.exec(text.trim().toLowerCase()) ?? [];
  const key: Hex = `0x${digits ?? "0"}`;
  if (BigInt(key) > 0n && BigInt(key) < CURVE_ORDER) return key;
  throw new FogaError(`${source} does not hold a private key.`, { next: "A key is 64 hexadecimal digits." });
}

/** The text of a key file, which must be an ordinary file that only this user can read. */
export async function readKeyText(path: string, source: string): Promise<string> {
  const refuse = (why: string, next: string) => new FogaError(`${source} ${why}.`, { next });
  const unreadable = ({ code }: NodeJS.ErrnoException) =>
    Promise.reject(refuse(`cannot be read (${code})`, "Check its path."));

  const file = await stat(path).catch(unreadable);
  if (!file.isFile() || file.size > MAX_BYTES) throw refuse("is not a key file", "Name a file that holds one key.");
  // Windows has neither user ids nor these modes.
  if (process.getuid) {
    if (file.uid !== process.getuid()) throw refuse("belongs to another user", "Give it to this one with chown.");
    if (file.mode & 0o077) throw refuse("is open to other users", "Close it with chmod 600.");
  }
  return new TextDecoder().decode(await readFile(path).catch(unreadable));
}

export const isEncrypted = (text: string) => text.trimStart().startsWith("{");

/** A key file holds hexadecimal digits, or the encrypted JSON that Geth, Foundry and our wallets write. */
export async function readKeyFile(path: string, source: string, passphrase?: Passphrase): Promise<PrivateKeyAccount> {
  const text = await readKeyText(path, source);
  if (!isEncrypted(text)) return privateKeyToAccount(parseKey(text, source));

  if (passphrase === undefined) {
    throw new FogaError(`${source} is encrypted.`, { next: "Give its passphrase in FOGA_PASSPHRASE." });
  }
  const { decryptKey } = await import("./encryption.ts");
  const key = decryptKey(text, typeof passphrase === "string" ? passphrase : await passphrase(), source);
  return privateKeyToAccount(parseKey(key, source));
}
