import { hash } from "node:crypto";
import * as dagCbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";
import * as raw from "multiformats/codecs/raw";
import * as Digest from "multiformats/hashes/digest";
import type { Hex } from "viem";
import * as z from "zod";
import { PackageError } from "./files.ts";

/** A package as it is published: its root and its leaves, each under its SHA-256. */
export type Objects = ReadonlyMap<Hex, Uint8Array>;

const SHA2_256 = 0x12;

export const digestOf = (bytes: Uint8Array): Hex => `0x${hash("sha256", bytes)}`;
export const digestIn = (link: CID): Hex => `0x${Buffer.from(link.multihash.digest).toString("hex")}`;

const linkTo = (codec: number) => (digest: Hex) =>
  CID.createV1(codec, Digest.create(SHA2_256, Buffer.from(digest.slice(2), "hex")));

export const leafLink = linkTo(raw.code);
export const rootLink = linkTo(dagCbor.code);

const linkSchema = (codec: number, kind: string) =>
  z.custom<CID>(
    (link) =>
      link instanceof CID && link.code === codec && link.multihash.code === SHA2_256 && link.bytes.length === 36,
    `expected a SHA-256 link to a ${kind}`,
  );

export const LeafLink = linkSchema(raw.code, "file");
export const RootLink = linkSchema(dagCbor.code, "root");

/** The object with this digest. Wherever it came from, it is used only if it hashes right. */
export function objectAt(objects: Objects, digest: Hex, what: string): Uint8Array {
  const bytes = objects.get(digest);
  if (bytes === undefined) throw new PackageError(`The content of ${what} (${digest}) is missing.`);
  if (digestOf(bytes) !== digest) throw new PackageError(`The content of ${what} does not hash to ${digest}.`);
  return bytes;
}
