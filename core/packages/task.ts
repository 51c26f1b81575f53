import type { Hex } from "viem";
import * as z from "zod";
import { quote } from "../formats/quote.ts";
import type { Cipher } from "./cipher.ts";
import { openLeaves, type PackOptions, packLeaves } from "./contents.ts";
import { choosePrimary, MARKDOWN_PROFILE, withManifest } from "./defaults.ts";
import { type Files, fileAt, jsonOf, MANIFEST, PackageError } from "./files.ts";
import { digestOf, LeafLink, type Objects } from "./objects.ts";
import { CommonRoot, decodeRoot, encodeRoot, type Layout, Leaf, layoutOf, leafAt, ProfiledLeaf } from "./root.ts";

const FULFILLMENT = "fulfillment.json";
const TERMS = ["TERMS", "TERMS.md", "terms", "terms.json"];

const TaskRoot = z.strictObject({
  ...CommonRoot.shape,
  td: Leaf,
  spec: ProfiledLeaf,
  acceptance: ProfiledLeaf.optional(),
  terms: Leaf.optional(),
  fulfillment: LeafLink.optional(),
});

const TaskManifest = z.looseObject({
  schemaVersion: z.string(),
  name: z.string().min(1),
  taskVersion: z.string().min(1),
  summary: z.string().min(1),
  specPath: z.string().min(1),
  "x-spec-profile": z.string().min(1).optional(),
});

const Fulfillment = z.looseObject({
  schemaVersion: z.string(),
  mode: z.enum(["exclusive", "collaborative", "replicated"]),
  maxCompletions: z.int().nonnegative(),
});

type Profiled = { path: string; profile: string };

/** What a task token commits to. `previous` is the task hash of the version before, from version 2 on. */
export type TaskCommitment = { tdHash: Hex; taskHash: Hex; previous?: Hex };

/** An ERC-8414 package whose every file is known to match its hashes. */
export type TaskPackage = TaskCommitment & {
  /** In plaintext, the manifest and the primary document included. */
  files: Files;
  manifest: z.infer<typeof TaskManifest>;
  fulfillment: z.infer<typeof Fulfillment> | undefined;
  primaryPath: string;
  /** The work, for a machine to read. */
  spec: Profiled;
  /** How it will be judged. */
  acceptance: Profiled | undefined;
  /** What to publish. */
  objects: Objects;
};

type TaskOptions = PackOptions & { specProfile?: string; acceptance?: { path: string; profile?: string } };

/** Packs files as a task. */
export function packTask(given: Files, options: TaskOptions = {}): TaskPackage {
  const { name, previous, encrypt, primaryPath = choosePrimary(given, "TASK.md") } = options;
  const files = withManifest(given, {
    name,
    primaryPath,
    encrypted: encrypt?.paths,
    members: (title) => ({ taskVersion: "0.0.1", summary: title || "Task tender package.", specPath: primaryPath }),
  });
  const manifest = jsonOf(files, MANIFEST, TaskManifest);
  const fulfillment = files.has(FULFILLMENT) ? jsonOf(files, FULFILLMENT, Fulfillment) : undefined;
  const spec = {
    path: manifest.specPath,
    profile: options.specProfile ?? manifest["x-spec-profile"] ?? MARKDOWN_PROFILE,
  };
  const acceptance = options.acceptance && {
    path: options.acceptance.path,
    profile: options.acceptance.profile ?? "x-human-review-v1",
  };

  const { layout, objects } = packLeaves(files, { ...options, primaryPath }, [FULFILLMENT]);
  const root = encodeTaskRoot(layout, { spec, acceptance });
  const commitment = { tdHash: digestOf(fileAt(files, primaryPath)), taskHash: digestOf(root), previous };
  objects.set(commitment.taskHash, root);

  decodeTaskRoot(objects, commitment);
  return { ...commitment, files, manifest, fulfillment, primaryPath, spec, acceptance, objects };
}

/** Rebuilds a task from a stranger's objects, and refuses it unless it agrees with the token and its terms. */
export function openTask(
  objects: Objects,
  { maxCompletions, ...commitment }: TaskCommitment & { maxCompletions: bigint },
  cipher?: Cipher,
): TaskPackage {
  const { spec, acceptance, hasFulfillment, ...layout } = decodeTaskRoot(objects, commitment);
  const files = openLeaves(layout, { objects, documentHash: commitment.tdHash, cipher }, [FULFILLMENT]);

  const manifest = jsonOf(files, MANIFEST, TaskManifest);
  if (manifest.specPath !== spec.path) {
    throw new PackageError(`The manifest's spec is ${quote(manifest.specPath)}, but the root's ${quote(spec.path)}.`);
  }
  const fulfillment = hasFulfillment ? jsonOf(files, FULFILLMENT, Fulfillment) : undefined;
  if (fulfillment !== undefined && BigInt(fulfillment.maxCompletions) !== maxCompletions) {
    throw new PackageError(`The task offers ${fulfillment.maxCompletions} completions, its tender ${maxCompletions}.`);
  }
  return { ...commitment, files, manifest, fulfillment, primaryPath: layout.primaryPath, spec, acceptance, objects };
}

export function encodeTaskRoot(layout: Layout, roles: Pick<TaskPackage, "spec" | "acceptance">): Uint8Array {
  const profiled = ({ path, profile }: Profiled) => ({ ...leafAt(layout, path), profile });
  const termsPath = TERMS.find((path) => layout.links.has(path) && path !== layout.primaryPath);
  const members = {
    td: leafAt(layout, layout.primaryPath),
    spec: profiled(roles.spec),
    acceptance: roles.acceptance && profiled(roles.acceptance),
    terms: termsPath && leafAt(layout, termsPath),
    fulfillment: layout.links.get(FULFILLMENT),
  };
  return encodeRoot(layout, members, [termsPath, FULFILLMENT]);
}

/** Checks a root alone, and says which leaves there are to fetch. */
export function decodeTaskRoot(objects: Objects, { taskHash, previous }: Omit<TaskCommitment, "tdHash">) {
  const { td, spec, acceptance, terms, fulfillment, ...common } = decodeRoot(objects, taskHash, TaskRoot);
  if (acceptance?.path === td.path) throw new PackageError("The acceptance file cannot be the primary document.");

  const apart = [terms, fulfillment && { path: FULFILLMENT, cid: fulfillment }];
  const unlinked = ({ path, profile }: Profiled) => ({ path, profile });
  return {
    ...layoutOf(common, { primary: td, apart, pointers: [spec, acceptance] }, previous),
    spec: unlinked(spec),
    acceptance: acceptance && unlinked(acceptance),
    hasFulfillment: fulfillment !== undefined,
  };
}
