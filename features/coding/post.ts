import { resolve } from "node:path";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { hash } from "../../node/fields.ts";
import { refuseOutsideWork } from "../../node/work-dir.ts";
import { keepContent, requireRoom, uriFor } from "../content/content.ts";
import { hiringFields, judgedOffer, type Offer, posted, requireNode, tenderPosted, unposted } from "../hiring/post.ts";
import { shippedPackage } from "../skills/shipped.ts";
import { keptUntil } from "../tenders/delivery.ts";
import { effectsOf } from "../tenders/offer.ts";
import { assignment, CHECKS_PROFILE, CODE_SKILL } from "./terms.ts";

/** A judge gives up at half its window, and may need a second try before that. */
const WINDOWS_PER_CHECKING = 4;

const { reward, judge, submitIn, judgmentWindowSeconds } = hiringFields;
const paths = z.array(z.string().trim().min(1).max(1024)).max(200);

const input = z.strictObject({
  repository: z.string().trim().min(1).max(4096).describe("A folder in a git repository on the node's machine"),
  base: z.string().trim().min(1).max(256).default("HEAD").describe("The commit to publish from"),
  publish: paths.min(1).describe('The files and folders that become PUBLIC, from its top. "." is all of them'),
  exclude: paths.default([]).describe("Files and folders inside those that stay private"),
  ...assignment.shape,
  ...{ reward, judge, submitIn, judgmentWindowSeconds },
  packageHash: hash.optional().describe("The workers' package of foga-code, if it is not this release's"),
});

type Terms = { offer: Offer; until: number; snapshot: string; published: { base: string; files: string[] } };

export const codePost = write({
  name: "code_post",
  title: "Hire a coder",
  description:
    "Publishes files of one commit, and offers a reward for a patch that makes the checks pass. What is published " +
    "cannot be taken back, so simulate first and read the list of files. It needs a lease on the repository's " +
    "folder, and the judge's node must be running. Next, submission_fetch gives the patch, to read before submission_accept.",
  ercs: [8414],
  visibility: "operator",
  isBeyondRunner: true,
  input,
  output: tenderPosted.extend({ base: z.string(), files: z.array(z.string()).describe("All that is published") }),

  async plan(request, { cell }) {
    const { goal, checks, checkSeconds, protected: guarded, judge = cell.address } = request;
    const needed = WINDOWS_PER_CHECKING * checks.length * checkSeconds;
    if (request.judgmentWindowSeconds < needed) {
      throw new FogaError(`These checks need a judgment window of ${needed} s.`, {
        next: "Raise judgmentWindowSeconds, or lower checkSeconds.",
      });
    }
    await requireNode(cell, judge, "checks");

    const { root, base, files, packed } = await snapshotOf(cell, request);
    await requireRoom(cell.store, packed.length, cell.config.runtime.http.maxContentBytes);
    const snapshot = { hash: digestOf(packed), uri: await uriFor(cell, packed) };
    const work = { goal, checks, checkSeconds, protected: guarded };
    const packageHash = request.packageHash ?? (await shippedPackage(CODE_SKILL))?.packageHash;
    if (packageHash === undefined) throw new FogaError(`This installation lacks ${CODE_SKILL}. Give packageHash.`);

    const task = { skill: CODE_SKILL, packageHash, input: { assignment: work, snapshot }, record: false };
    const offer = await judgedOffer(cell, { ...request, ...task }, { judge, profile: CHECKS_PROFILE });
    const published = { base, files: files.map(({ path }) => path) };
    const until = keptUntil({ judgmentWindow: BigInt(request.submitIn + request.judgmentWindowSeconds) });
    const says = `It publishes ${files.length} files of ${root} at ${base}, as the snapshot ${snapshot.hash}.`;
    return {
      terms: {
        offer,
        until,
        published,
        snapshot: Buffer.from(packed).toString("base64"),
      } satisfies Terms,
      effects: { ...effectsOf(offer), folders: [root], says, codingTask: { assignment: work, files } },
    };
  },

  flow: ({ offer }: Terms, { by, cell }) => postTender(by, cell.world, offer),

  async conclude({ offer, until, snapshot, published }, done) {
    await keepContent(done.cell, Buffer.from(snapshot, "base64"), { until: new Date(until) });
    return { ...(await posted(offer, done)), ...published };
  },

  preview: ({ offer, published }, passed) => ({ ...unposted(offer, passed), ...published }),
});

async function snapshotOf(cell: Cell, request: z.output<typeof input>) {
  await refuseOutsideWork(cell, request.repository);
  const [{ openRepository }, { filesToPublish }, { packSnapshot }] = await Promise.all([
    import("../../agent/harness/repository.ts"),
    import("./publishing.ts"),
    import("./snapshot.ts"),
  ]);
  const repository = await openRepository(resolve(request.repository)).catch((cause) => {
    throw cause instanceof FogaError ? cause : new FogaError(`${request.repository} is not a folder.`, { cause });
  });
  try {
    await refuseOutsideWork(cell, repository.root);
    const base = await repository.commitOf(request.base);
    const files = await filesToPublish(repository, base, request);
    return { root: repository.root, base, files, packed: packSnapshot(files) };
  } finally {
    await repository.close();
  }
}
