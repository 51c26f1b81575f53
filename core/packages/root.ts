import * as dagCbor from "@ipld/dag-cbor";
import type { CID } from "multiformats/cid";
import type { Hex } from "viem";
import * as z from "zod";
import { quote } from "../formats/quote.ts";
import { byPath, checkPaths, conform, fileAt, LIMITS, MANIFEST, PackageError } from "./files.ts";
import { digestIn, LeafLink, type Objects, objectAt, RootLink, rootLink } from "./objects.ts";

export const Leaf = z.strictObject({ cid: LeafLink, path: z.string() });
export const ProfiledLeaf = z.strictObject({ ...Leaf.shape, profile: z.string().min(1) });
export type Leaf = z.infer<typeof Leaf>;

/** The members that a SkillRoot and a TaskRoot have in common. */
export const CommonRoot = z.strictObject({
  manifest: LeafLink,
  files: byPath(LeafLink).optional(),
  prev: RootLink.optional(),
  confidentiality: LeafLink.optional(),
});

/** Every file's link by its path, and what else a root says that both standards read alike. */
export type Layout = {
  primaryPath: string;
  links: ReadonlyMap<string, CID>;
  previous: Hex | undefined;
  confidentiality: CID | undefined;
};

/** The file that a member of the root names by path. */
export const leafAt = ({ links }: Layout, path: string): Leaf => ({ cid: fileAt(links, path), path });

/** Encodes a root from the members that are particular to its standard. The files in `apart` stay out of `files`. */
export function encodeRoot(layout: Layout, members: object, apart: readonly (string | undefined)[]): Uint8Array {
  const { primaryPath, links, previous, confidentiality } = layout;
  const files = new Map([...links].filter(([path]) => ![primaryPath, MANIFEST, ...apart].includes(path)));
  const root = {
    ...members,
    manifest: fileAt(links, MANIFEST),
    files: files.size > 0 ? files : undefined,
    prev: previous && rootLink(previous),
    confidentiality,
  };
  return dagCbor.encode(new Map(Object.entries(root).filter(([, member]) => member !== undefined)));
}

/** The root with this hash. It has one encoding only, so that one package can never have two hashes. */
export function decodeRoot<Root>(objects: Objects, rootHash: Hex, schema: z.ZodType<Root>): Root {
  const bytes = objectAt(objects, rootHash, "the root");
  if (bytes.length > LIMITS.rootBytes) throw new PackageError(`The root is larger than ${LIMITS.rootBytes} bytes.`);

  let root: unknown;
  try {
    root = dagCbor.decode(bytes);
    if (Buffer.compare(dagCbor.encode(root), bytes) !== 0) throw new Error("It encodes to other bytes.");
  } catch (cause) {
    throw new PackageError("The root is not deterministic DAG-CBOR.", { cause });
  }
  return conform(root, schema, "The root");
}

type Roles = {
  primary: Leaf;
  /** Files that the root links by a member of their own, instead of in `files`. */
  apart: readonly (Leaf | undefined)[];
  /** Members that point at the primary document or at one of `files`. */
  pointers: readonly (Leaf | undefined)[];
};

/** Checks that a decoded root names each file once, and follows the version that it should. */
export function layoutOf(root: z.infer<typeof CommonRoot>, roles: Roles, previous: Hex | undefined): Layout {
  const { primary, apart, pointers } = roles;
  const leaves = [primary, { path: MANIFEST, cid: root.manifest }, ...apart].filter((leaf) => leaf !== undefined);
  const entries = [...leaves.map(({ path, cid }) => [path, cid] as const), ...(root.files ?? [])];
  checkPaths(entries.map(([path]) => path));

  for (const { path, cid } of pointers.filter((leaf) => leaf !== undefined)) {
    if (!cid.equals(path === primary.path ? primary.cid : root.files?.get(path))) {
      throw new PackageError(`The root points at ${quote(path)}, but does not hold that content under that path.`);
    }
  }

  const linked = root.prev && digestIn(root.prev);
  if (linked !== previous) {
    throw new PackageError(`The root follows ${linked ?? "no version"}, but should follow ${previous ?? "none"}.`);
  }
  return { primaryPath: primary.path, links: new Map(entries), previous, confidentiality: root.confidentiality };
}
