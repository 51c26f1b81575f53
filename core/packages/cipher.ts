import { createCipheriv, createDecipheriv, createHmac } from "node:crypto";
import type { Json } from "../formats/json.ts";
import { PackageError } from "./files.ts";

/** A confidentiality profile, with its key. */
export type Cipher = {
  profile: string;
  /** Tells a reader how to come by the key. It is public. */
  keyManagement: Json;
  encrypt(plaintext: Uint8Array): Uint8Array;
  decrypt(ciphertext: Uint8Array): Uint8Array;
};

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * AES-256-GCM under a 32-byte key that the publisher hands out itself. A file becomes nonce, ciphertext and tag.
 * The nonce follows from the content, so that packing the same folder again gives the same hash.
 */
export function sharedKeyCipher(key: Uint8Array): Cipher {
  if (key.length !== 32) throw new PackageError(`A package key has 32 bytes, not ${key.length}.`);
  const hmac = (secret: Uint8Array, message: string | Uint8Array) =>
    createHmac("sha256", secret).update(message).digest();
  const [cipherKey, nonceKey] = [hmac(key, "cipher"), hmac(key, "nonce")];

  return {
    profile: "x-foga-aes-256-gcm-v1",
    keyManagement: { type: "pre-shared-key" },
    encrypt(plaintext) {
      const nonce = hmac(nonceKey, plaintext).subarray(0, NONCE_BYTES);
      const cipher = createCipheriv("aes-256-gcm", cipherKey, nonce);
      return Buffer.concat([nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]);
    },
    decrypt(ciphertext) {
      try {
        const nonce = ciphertext.subarray(0, NONCE_BYTES);
        const decipher = createDecipheriv("aes-256-gcm", cipherKey, nonce, { authTagLength: TAG_BYTES });
        decipher.setAuthTag(ciphertext.subarray(-TAG_BYTES));
        return Buffer.concat([decipher.update(ciphertext.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      } catch (cause) {
        throw new PackageError("The key does not open this package.", { cause });
      }
    },
  };
}
