import { type Hex, zeroHash } from "viem";
import { z } from "zod";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { type Admission, attestWithProof } from "../../core/flows/standing.ts";
import { credentialAdapterAt, predicateAdapterAt } from "../../core/standards/standing/contracts.ts";
import { accountSubject, subjectKeyOf } from "../../core/standards/standing/subjects.ts";
import { type Acting, type Done, read, write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { plainName } from "../../node/config.ts";
import { hash, integer } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { requireScheme } from "./attesting.ts";
import { credentialPaper, holderSecretOf, readPaper, trackRecordPaper } from "./papers.ts";

const subjectOf = ({ chain, address }: Cell) => accountSubject(chain.id, address);

export const standingCommitment = read({
  name: "standing_commitment",
  title: "What a signer needs to vouch for the cell",
  description:
    "The cell's subject key and its commitment for a proved scheme. Neither is secret. Give both to the scheme's " +
    "signer, and put the paper that it returns in the folder `standing`, beside the cell's file.",
  ercs: [8419],
  visibility: "caller",
  signer: "operator",
  input: z.strictObject({ schemeId: hash.describe("The proved scheme") }),
  output: z.object({ subjectKey: hash, commitment: integer }),

  async read({ schemeId }, { cell }) {
    const { commitmentOf } = await import("../../core/zk/key-set.ts");
    return {
      subjectKey: subjectKeyOf(subjectOf(cell)),
      commitment: commitmentOf(await holderSecretOf(cell, schemeId)),
    };
  },
});

/** All of a proof's witness that is not in the paper, and the means to prove it. */
async function prepare(cell: Cell, circuit: "credential" | "predicate", paper: { subjectKey: Hex; schemeId: Hex }) {
  const { world, chain, log } = cell;
  const { schemeId, subjectKey } = paper;
  if (subjectKey !== subjectKeyOf(subjectOf(cell))) throw new FogaError("The paper is about another subject.");

  const { verifier } = await requireScheme(cell, schemeId, "proved");
  const [credential, predicate] = [
    credentialAdapterAt(world.reader, verifier),
    predicateAdapterAt(world.reader, verifier),
  ];
  const root = await unlessReverted(
    circuit === "credential" ? credential.read("requiredIssuerSetRoot") : predicate.read("requiredSourceSetRoot"),
  );
  if (root === null) throw new FogaError(`The scheme ${schemeId} takes no ${circuit} proofs.`);

  const [{ provingKeysFor }, { proveApart }] = await Promise.all([
    import("../../node/keys/proving.ts"),
    import("../../core/zk/holder.ts"),
  ]);
  const keys = await provingKeysFor(chain.isDevelopment, (line) => log.info(line));
  const occasion = {
    secret: await holderSecretOf(cell, schemeId),
    admissionDomain: await world.standing.registry.read("admissionDomain"),
    epoch: await credential.read("currentEpoch"),
  };
  return { proveApart, occasion, setting: { keys, root } };
}

/** What both kinds of proof have in common. Only the proof itself goes into the job, and it shows nothing. */
const proving = {
  ercs: [8419],
  visibility: "operator",
  output: z.object({ assertionId: hash, schemeId: hash, ...sent }),
  flow: (admission: Admission, { by, cell }: Acting) => attestWithProof(by, cell.world.standing, admission),
  conclude: async ({ schemeId }: Admission, done: Done<Hex>) => ({
    assertionId: done.outcome,
    schemeId,
    ...sentBy(done),
  }),
  preview: ({ schemeId }: Admission, { jobId }: { jobId: string }) => ({
    assertionId: zeroHash,
    schemeId,
    ...unsent(jobId),
  }),
} as const;

const paper = plainName.describe("The name of the signer's file in the folder `standing`");

export const standingProveCredential = write({
  ...proving,
  name: "standing_prove_credential",
  title: "Prove that the cell holds a credential",
  description:
    "Records the level that one of a scheme's attestors signed for this cell, without showing which one. It takes " +
    "some seconds, and can be done once in each of the scheme's epochs. Begin with standing_commitment.",
  input: z.strictObject({ paper }),
  jobIdOf: recurring("standing_prove_credential"),

  async plan({ paper: name }, { cell }) {
    const { keySet: members, ...credential } = await readPaper(cell, name, credentialPaper);
    const { proveApart, occasion, setting } = await prepare(cell, "credential", credential);
    const proof = await proveApart({
      ...setting,
      members,
      circuit: "credential",
      witness: { ...occasion, credential },
    });
    return { terms: { subject: subjectOf(cell), schemeId: credential.schemeId, ...proof }, effects: {} };
  },
});

export const standingProvePredicate = write({
  ...proving,
  name: "standing_prove_predicate",
  title: "Prove the cell's track record",
  description:
    "Records that a scheme's source saw at least `tasks` of this cell's tasks accepted in a period, without showing " +
    "which, how many or who. It takes some seconds. Begin with standing_commitment.",
  input: z.strictObject({
    paper,
    tasks: z.int().min(1).max(8).default(1).describe("How many at least"),
    from: integer.describe("The period's first second, in Unix time"),
    to: integer.optional().describe("Its last second (default: now)"),
    challenge: hash.prefault(zeroHash).describe("The word of whoever asked, so that it knows its own answer"),
  }),
  jobIdOf: recurring("standing_prove_predicate"),

  async plan({ paper: name, tasks: k, from: t0, to, challenge }, { cell }) {
    const { keySet: members, ...batch } = await readPaper(cell, name, trackRecordPaper);
    const question = { challenge, k, t0, t1: to ?? (await cell.chain.now()) };
    const { countAccepted } = await import("../../core/zk/predicate.ts");
    if (countAccepted(batch, question) < k) {
      throw new FogaError(`The paper has fewer than ${k} accepted tasks in that period.`);
    }

    const { proveApart, occasion, setting } = await prepare(cell, "predicate", batch);
    const proof = await proveApart({
      ...setting,
      members,
      circuit: "predicate",
      witness: { ...occasion, batch, question },
    });
    return { terms: { subject: subjectOf(cell), schemeId: batch.schemeId, ...proof }, effects: {} };
  },
});
