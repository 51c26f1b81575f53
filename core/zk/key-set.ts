import { createRequire } from "node:module";
import type * as EdDSA from "@zk-kit/eddsa-poseidon";
import { poseidon1 } from "poseidon-lite/poseidon1";
import { poseidon2 } from "poseidon-lite/poseidon2";
import { type Hex, hexToBytes, isHash } from "viem";
import { FogaError } from "../errors.ts";
import { wordOf } from "./words.ts";

// The package's ES build imports a name that one of its dependencies does not export.
const eddsa: typeof EdDSA = createRequire(import.meta.url)("@zk-kit/eddsa-poseidon");

const DEPTH = 16;

/** A point of Baby Jubjub. */
export type PublicKey = [x: bigint, y: bigint];

/** An EdDSA-Poseidon signature, with the key that made it. */
export type Signed = { publicKey: PublicKey; signature: EdDSA.Signature<bigint> };

/** The attestors or sources that a scheme trusts. A proof shows that one of them signed, and not which. */
export type KeySet = { root: Hex; members: readonly PublicKey[]; layers: readonly (readonly bigint[])[] };

function checked(secret: Hex): Hex {
  if (isHash(secret)) return secret;
  throw new FogaError("A signing key or a holder's secret must be 32 bytes in hexadecimal.");
}

export const publicKeyOf = (signingKey: Hex): PublicKey => eddsa.derivePublicKey(hexToBytes(checked(signingKey)));

export const sign = (signingKey: Hex, message: bigint): Signed => ({
  publicKey: publicKeyOf(signingKey),
  signature: eddsa.signMessage(hexToBytes(signingKey), message),
});

/** A holder's secret as the circuits take it: the 248 bits that always fit the field. */
export const secretSignalOf = (secret: Hex): bigint => BigInt(checked(secret)) >> 8n;

/** What a holder gives a signer. It reveals nothing of the secret, and only that secret can prove what is signed. */
export const commitmentOf = (secret: Hex): bigint => poseidon1([secretSignalOf(secret)]);

export function keySetOf(members: readonly PublicKey[]): KeySet {
  if (members.length === 0 || members.length > 2 ** DEPTH) {
    throw new FogaError(`A key set holds from 1 to ${2 ** DEPTH} keys, not ${members.length}.`);
  }

  // Each layer is padded to an even length with the root of an empty subtree of its height.
  const layers: bigint[][] = [];
  let nodes = members.map((member) => poseidon2(member));
  for (let empty = 0n; layers.length < DEPTH; empty = poseidon2([empty, empty])) {
    const layer = nodes.length % 2 === 0 ? nodes : [...nodes, empty];
    layers.push(layer);
    nodes = Array.from({ length: layer.length / 2 }, (_, parent) => poseidon2(layer.slice(2 * parent, 2 * parent + 2)));
  }
  return { root: wordOf(nodes[0] as bigint), members, layers };
}

/** The private signals of `SignedByMember`. What the circuit would refuse by a line number is refused here in words. */
export function memberSignalsOf({ members, layers }: KeySet, message: bigint, { publicKey, signature }: Signed) {
  const position = members.findIndex(([x, y]) => x === publicKey[0] && y === publicKey[1]);
  if (position < 0) {
    throw new FogaError("The signer is not in the scheme's key set.", { next: "Ask one of its members to sign." });
  }
  if (!eddsa.verifySignature(message, signature, publicKey)) {
    throw new FogaError("The signature does not cover this content and this holder's secret.", {
      next: "Prove exactly what was signed, with the secret whose commitment the signer was given.",
    });
  }
  const siblings = layers.map((layer, height) => layer[(position >> height) ^ 1] as bigint);
  return { publicKey, signature: [...signature.R8, signature.S], position, siblings };
}
