import type { Hex } from "viem";
import * as z from "zod";
import { quote } from "../formats/quote.ts";
import type { Cipher } from "./cipher.ts";
import { openLeaves, type PackOptions, packLeaves } from "./contents.ts";
import { choosePrimary, MARKDOWN_PROFILE, UNTITLED_SKILL, withManifest } from "./defaults.ts";
import { type Files, fileAt, filesOf, jsonOf, MANIFEST, PackageError } from "./files.ts";
import { digestIn, digestOf, type Objects, objectAt } from "./objects.ts";
import { CommonRoot, decodeRoot, encodeRoot, type Layout, Leaf, layoutOf, leafAt, ProfiledLeaf } from "./root.ts";

const LICENSES = ["LICENSE", "license", "license.json"];

const SkillRoot = z.strictObject({ ...CommonRoot.shape, md: Leaf, entry: ProfiledLeaf, license: Leaf.optional() });

const SkillManifest = z.looseObject({
  schemaVersion: z.string(),
  name: z.string().min(1),
  skillVersion: z.string().min(1),
  summary: z.string().min(1),
  entrypoint: z.string().min(1),
  "x-entry-profile": z.string().min(1).optional(),
});

/** What a skill token commits to. `previous` is the package hash of the version before, from version 2 on. */
export type SkillCommitment = { mdHash: Hex; packageHash: Hex; previous?: Hex };

/** An ERC-8338 package whose every file is known to match its hashes. */
export type SkillPackage = SkillCommitment & {
  /** In plaintext, the manifest and the primary document included. */
  files: Files;
  manifest: z.infer<typeof SkillManifest>;
  primaryPath: string;
  /** What to run, and the name of the environment that can run it. */
  entry: { path: string; profile: string };
  root: Uint8Array;
  /** What to publish. */
  objects: Objects;
};

/**
 * Packs files as a skill.
 *
 * @example
 * const skill = packSkill(filesOf({ "SKILL.md": "# Greeter\n\nSay hello." }), { name: "greeter" });
 * skill.packageHash; // what its token will commit to
 */
export function packSkill(given: Files, options: PackOptions = {}): SkillPackage {
  const { name, previous, encrypt, primaryPath = choosePrimary(given, "SKILL.md") } = options;
  const files = withManifest(given, {
    name,
    primaryPath,
    encrypted: encrypt?.paths,
    members: (title) => ({ skillVersion: "0.0.1", summary: title || UNTITLED_SKILL, entrypoint: primaryPath }),
  });
  const manifest = jsonOf(files, MANIFEST, SkillManifest);
  const entry = { path: manifest.entrypoint, profile: manifest["x-entry-profile"] ?? MARKDOWN_PROFILE };

  const { layout, objects } = packLeaves(files, { ...options, primaryPath });
  const root = encodeSkillRoot(layout, entry);
  const commitment = { mdHash: digestOf(fileAt(files, primaryPath)), packageHash: digestOf(root), previous };
  objects.set(commitment.packageHash, root);

  // A root that a reader would refuse must never reach a token.
  decodeSkillRoot(objects, commitment);
  return { ...commitment, files, manifest, primaryPath, entry, root, objects };
}

/** The next version of a skill, with some files changed or added. A confidential one needs `encrypt` again. */
export function reviseSkill(
  skill: SkillPackage,
  changes: { skillVersion: string; files: Parameters<typeof filesOf>[0] } & Pick<PackOptions, "encrypt">,
): SkillPackage {
  const { skillVersion, encrypt } = changes;
  if (encrypt === undefined && decodeSkillRoot(skill.objects, skill).confidentiality !== undefined) {
    throw new PackageError("The skill is confidential, and its next version would be published in plaintext.", {
      next: "Say which files to encrypt.",
    });
  }
  const files = new Map([...skill.files, ...filesOf(changes.files)]);
  const manifest = { ...jsonOf(files, MANIFEST, SkillManifest), skillVersion };
  files.set(MANIFEST, Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`));
  return packSkill(files, { primaryPath: skill.primaryPath, previous: skill.packageHash, encrypt });
}

/** Rebuilds a skill from a stranger's objects, and refuses it unless all of it is what the token commits to. */
export function openSkill(objects: Objects, commitment: SkillCommitment, cipher?: Cipher): SkillPackage {
  const { mdHash, packageHash, previous } = commitment;
  const { entry, ...layout } = decodeSkillRoot(objects, commitment);
  const files = openLeaves(layout, { objects, documentHash: mdHash, cipher });

  const manifest = jsonOf(files, MANIFEST, SkillManifest);
  if (manifest.entrypoint !== entry.path) {
    throw new PackageError(`The manifest would run ${quote(manifest.entrypoint)}, but the root ${quote(entry.path)}.`);
  }
  const root = objectAt(objects, packageHash, "the root");
  return { mdHash, packageHash, previous, files, manifest, primaryPath: layout.primaryPath, entry, root, objects };
}

export function encodeSkillRoot(layout: Layout, entry: SkillPackage["entry"]): Uint8Array {
  const licensePath = LICENSES.find((path) => layout.links.has(path) && path !== layout.primaryPath);
  const members = {
    md: leafAt(layout, layout.primaryPath),
    entry: { ...leafAt(layout, entry.path), profile: entry.profile },
    license: licensePath && leafAt(layout, licensePath),
  };
  return encodeRoot(layout, members, [licensePath]);
}

/** What a public package's root says of itself, for whoever knows only its hash. */
export function commitmentIn(objects: Objects, packageHash: Hex): SkillCommitment {
  const { md, prev } = decodeRoot(objects, packageHash, SkillRoot);
  return { packageHash, mdHash: digestIn(md.cid), previous: prev && digestIn(prev) };
}

/** Checks a root alone, and says which leaves there are to fetch. */
export function decodeSkillRoot(objects: Objects, { packageHash, previous }: Omit<SkillCommitment, "mdHash">) {
  const { md, entry, license, ...common } = decodeRoot(objects, packageHash, SkillRoot);
  const layout = layoutOf(common, { primary: md, apart: [license], pointers: [entry] }, previous);
  return { ...layout, entry: { path: entry.path, profile: entry.profile } };
}
