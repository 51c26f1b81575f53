import type { CID } from "multiformats/cid";
import type { Hex } from "viem";
import * as z from "zod";
import { jcs } from "../formats/json.ts";
import { quote } from "../formats/quote.ts";
import type { Cipher } from "./cipher.ts";
import { asciiOnly } from "./defaults.ts";
import { byPath, checkPaths, checkSize, type Files, fileAt, jsonOf, MANIFEST, PackageError, textOf } from "./files.ts";
import { digestIn, digestOf, leafLink, type Objects, objectAt } from "./objects.ts";
import type { Layout } from "./root.ts";

export type PackOptions = {
  /** The primary document, where it is not the one that the standard would choose. */
  primaryPath?: string;
  /** The name for a generated manifest, where the files have none. */
  name?: string;
  /** The hash of the version before this one. */
  previous?: Hex;
  /** Files to publish only as ciphertext. */
  encrypt?: { paths: readonly string[]; cipher: Cipher };
};

const DESCRIPTOR = "the confidentiality descriptor";

const Descriptor = z.object({
  schemaVersion: z.string(),
  mode: z.literal("encrypted"),
  profile: z.string().min(1),
  objects: byPath(
    z.strictObject({ ciphertext: z.string(), plaintextHash: z.string().regex(/^0x[0-9a-fA-F]{64}$/) }),
  ).refine((objects) => objects.size > 0, "expected at least one file"),
});

/** Turns files into the leaves to publish. The manifest and those in `alwaysPublic` are never encrypted. */
export function packLeaves(
  files: Files,
  { primaryPath, previous, encrypt }: PackOptions & { primaryPath: string },
  alwaysPublic: readonly string[] = [],
) {
  checkPaths([...files.keys()]);
  textOf(files, primaryPath);
  if (previous !== undefined && !/^0x[0-9a-f]{64}$/.test(previous)) {
    throw new PackageError(`The previous version's hash is 0x and 64 lower-case hex digits, not ${quote(previous)}.`);
  }

  const objects = new Map<Hex, Uint8Array>();
  const store = (bytes: Uint8Array) => {
    const digest = digestOf(bytes);
    objects.set(digest, bytes);
    return leafLink(digest);
  };

  const published = new Map(files);
  if (encrypt !== undefined) {
    refuseHidden(encrypt.paths, alwaysPublic);
    for (const path of encrypt.paths) published.set(path, encrypt.cipher.encrypt(fileAt(files, path)));
  }
  checkSize(published.size, lengthOf([...published.values()]));
  const links = new Map([...published].map(([path, bytes]) => [path, store(bytes)]));
  const confidentiality = encrypt && store(describeEncrypted(files, links, encrypt));

  return { layout: { primaryPath, links, previous, confidentiality } satisfies Layout, objects };
}

function describeEncrypted(files: Files, links: Layout["links"], encrypt: NonNullable<PackOptions["encrypt"]>) {
  if (encrypt.paths.length === 0) throw new PackageError("A cipher was given, but no file to encrypt.");
  const { profile, keyManagement } = encrypt.cipher;
  const objects = Object.fromEntries(
    encrypt.paths.map((path) => [
      path,
      { ciphertext: fileAt(links, path).toString(), plaintextHash: digestOf(fileAt(files, path)) },
    ]),
  );
  return Buffer.from(asciiOnly(jcs({ schemaVersion: "1.0", mode: "encrypted", profile, keyManagement, objects })));
}

/** Every file in plaintext, each checked against the root, and the primary document against its own hash. */
export function openLeaves(
  { primaryPath, links, confidentiality }: Layout,
  { objects, documentHash, cipher }: { objects: Objects; documentHash: Hex; cipher: Cipher | undefined },
  alwaysPublic: readonly string[] = [],
): Files {
  // A small root can name one large object under thousands of paths.
  checkSize(links.size, lengthOf([...links.values()].map((link) => objects.get(digestIn(link)))));
  const files = new Map([...links].map(([path, link]) => [path, objectAt(objects, digestIn(link), quote(path))]));

  if (confidentiality !== undefined) {
    const { profile, objects: encrypted } = descriptorAt(objects, confidentiality);
    refuseHidden([...encrypted.keys()], alwaysPublic);
    if (cipher?.profile !== profile) {
      throw new PackageError(
        `The package is encrypted under the profile ${quote(profile)}, for which no key is given.`,
      );
    }
    for (const [path, { ciphertext, plaintextHash }] of encrypted) {
      if (ciphertext !== links.get(path)?.toString()) {
        throw new PackageError(`The root and ${DESCRIPTOR} disagree about ${quote(path)}.`);
      }
      const plaintext = cipher.decrypt(fileAt(files, path));
      if (digestOf(plaintext) !== plaintextHash.toLowerCase()) {
        throw new PackageError(`${quote(path)} does not decrypt to the content that was committed.`);
      }
      files.set(path, plaintext);
    }
  }

  if (digestOf(fileAt(files, primaryPath)) !== documentHash) {
    throw new PackageError(`The primary document ${quote(primaryPath)} does not hash to ${documentHash}.`);
  }
  textOf(files, primaryPath);
  return files;
}

const lengthOf = (leaves: (Uint8Array | undefined)[]) => leaves.reduce((total, leaf) => total + (leaf?.length ?? 0), 0);

const descriptorAt = (objects: Objects, link: CID) =>
  jsonOf(new Map([[DESCRIPTOR, objectAt(objects, digestIn(link), DESCRIPTOR)]]), DESCRIPTOR, Descriptor);

function refuseHidden(encrypted: readonly string[], alwaysPublic: readonly string[]) {
  const hidden = [MANIFEST, ...alwaysPublic].find((path) => encrypted.includes(path));
  if (hidden !== undefined) throw new PackageError(`${hidden} is always public, and cannot be encrypted.`);
}
