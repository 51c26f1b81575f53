import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import * as dagCbor from "@ipld/dag-cbor";
import { PackageError } from "../../core/packages/files.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { publishedPath } from "../support/vectors.ts";

/** The cipher of the published vectors. It hides nothing, so the product does not offer it. */
export function vectorCipher(keyHex) {
  const block = (index) =>
    createHash("sha256")
      .update(Buffer.from(keyHex.trim() + index.toString(16).padStart(32, "0"), "hex"))
      .digest();
  const xor = (bytes) => Uint8Array.from(bytes, (byte, at) => byte ^ block(at >> 5)[at % 32]);
  return {
    profile: "x-test-sha256-xor-stream-v1",
    keyManagement: { type: "pre-shared-demo-key" },
    encrypt: xor,
    decrypt: xor,
  };
}

export const publishedBytes = (erc, ...path) => readFileSync(publishedPath(erc, "vectors", ...path));

export const publishedObjects = (erc) =>
  new Map(
    readdirSync(publishedPath(erc, "vectors", "objects")).map((name) => [
      `0x${name}`,
      publishedBytes(erc, "objects", name),
    ]),
  );

/** A package's objects under a root that `edit` has changed, as a careless packer might publish them. */
export function withRoot(objects, rootHash, edit) {
  const root = dagCbor.decode(objects.get(rootHash));
  const added = new Map();
  const store = (bytes) => {
    added.set(digestOf(bytes), bytes);
    return digestOf(bytes);
  };
  edit(root, store);
  const hash = store(dagCbor.encode(root));
  return { objects: new Map([...objects, ...added]), hash };
}

export const refusal = (message) => (error) => {
  assert.ok(error instanceof PackageError, error);
  assert.match(error.message, message);
  return true;
};
