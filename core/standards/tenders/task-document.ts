import type { Address, Hex } from "viem";
import * as z from "zod";
import { inlineBytes, inlineUri } from "../../formats/data-uri.ts";
import { type Json, jcs, keccakJcs } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";
import { conform, filesOf, jsonOf, MANIFEST } from "../../packages/files.ts";
import { digestOf } from "../../packages/objects.ts";
import { packTask, type TaskCommitment, type TaskPackage } from "../../packages/task.ts";

const TASK_PATH = "task.json";

const Hash = z
  .templateLiteral(["0x", z.string().regex(/^[0-9a-fA-F]{64}$/)])
  .transform((hash) => hash.toLowerCase() as Hex);

const TaskDocument = z.object({
  schema: z.literal("foga.task/1"),
  skill: z.string().min(1),
  packageHash: Hash,
  input: z.json(),
  acceptance: z.object({
    mode: z.string(),
    profile: z.string().optional(),
    verifier: z.string().optional(),
    answerHash: Hash.optional(),
    /** What the profile judges by, such as a checker's source. */
    criteria: z.custom<Json>().optional(),
  }),
  deliverable: z.json().optional(),
});

/** A task that a machine can do: run this skill, at this package hash, on this input. */
export type TaskDocument = z.infer<typeof TaskDocument>;

/**
 * The ERC-8414 package of a task document. The document is its primary document and its spec, and the manifest is
 * the same for every task, so whoever has the document can rebuild the whole package.
 */
function packageAround(document: Uint8Array): TaskPackage {
  const manifest = {
    schemaVersion: "1.0",
    name: "foga-task",
    taskVersion: "1.0.0",
    summary: "Run a skill on an input.",
    specPath: TASK_PATH,
  };
  const files = filesOf({ [TASK_PATH]: document, [MANIFEST]: jcs(manifest) });
  return packTask(files, { primaryPath: TASK_PATH, specProfile: "x-foga-task-v1" });
}

/** A task's package, and a URI that carries it, so that a worker needs nothing but the chain. */
export function inlineTask(members: Omit<TaskDocument, "schema" | "input"> & { input: Json }) {
  const task = conform({ schema: "foga.task/1", ...members }, TaskDocument, "The task");
  return { ...packageAround(Buffer.from(jcs(task))), task, uri: inlineUri(task) };
}

/** How the original FOGA commits to a task, and all that its cells read: by the document's own hash, with no package. */
export const originalCommitment = (task: TaskDocument): TaskCommitment => ({
  tdHash: keccakJcs({ td: task.schema, skill: task.skill }),
  taskHash: digestOf(Buffer.from(jcs(task))),
});

const documentOf = (bytes: Uint8Array) => jsonOf(filesOf({ [TASK_PATH]: bytes }), TASK_PATH, TaskDocument);

/** The document alone, of a URI that `taskIn` has found good. */
export const documentIn = async (uri: string) => documentOf(await inlineBytes(uri));

/** The task document that a URI carries, with its own hash and its package's; or null if it carries none. */
export async function taskIn(uri: string) {
  try {
    const bytes = await inlineBytes(uri);
    return { task: documentOf(bytes), digest: digestOf(bytes), rootHash: packageAround(bytes).taskHash };
  } catch {
    // Nothing is fetched, so the fault is the document's, and one bad tender must not spoil a listing.
    return null;
  }
}

/** Some agents commit to the document's own hash instead of a root's. That binds it just as well, so it counts too. */
export const commitsTo = ({ tdHash, taskHash }: TaskCommitment, { digest, rootHash }: { digest: Hex; rootHash: Hex }) =>
  digest === taskHash || (digest === tdHash && rootHash === taskHash);

/** The task document in a tender's URI, or null unless it is inline and is what the token commits to. */
export async function committedTask(uri: string, commitment: TaskCommitment): Promise<TaskDocument | null> {
  const inline = await taskIn(uri);
  return inline && commitsTo(commitment, inline) ? inline.task : null;
}

type Run = {
  chainId: number;
  tokenId: bigint;
  task: Pick<TaskDocument, "skill" | "packageHash"> & { input: Json };
  answerHash: Hex;
  fulfiller: Address;
  /** What ran the skill, such as its entry profile. */
  worker: string;
};

/** What a worker says that it ran. It holds the answer's hash only: the answer itself would let anyone settle. */
export function runReceipt({
  chainId,
  tokenId,
  task: { skill, packageHash, input },
  answerHash,
  fulfiller,
  worker,
}: Run) {
  return {
    schema: "foga.run-receipt/1",
    skill,
    packageHash,
    tokenId: tokenId.toString(),
    input,
    answerHash,
    fulfiller: accountRef(chainId, fulfiller),
    worker,
  };
}
