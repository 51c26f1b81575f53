import { decodeAbiParameters } from "viem";
import { runFlow } from "../../../core/flows/flow.ts";
import { attestWithProof } from "../../../core/flows/standing.ts";
import { keccakJcs } from "../../../core/formats/json.ts";
import { accountRef } from "../../../core/formats/references.ts";
import { groth16At } from "../../../core/standards/standing/contracts.ts";
import {
  decodePredicateInputs,
  encodePredicateInputs,
  PROOF_POINTS,
  predicateClaimOf,
  taskRefOf,
} from "../../../core/standards/standing/layouts.ts";
import { accountSubject, subjectKeyOf } from "../../../core/standards/standing/subjects.ts";
import { commitmentOf } from "../../../core/zk/key-set.ts";
import { ACCEPTED, countAccepted, provePredicate, signBatch } from "../../../core/zk/predicate.ts";
import { verificationKeyFor } from "../../../node/keys/proving.ts";
import { holderSecretOf, offering, provingFor, refuseReuse, skipsProofs } from "../proving.ts";
import { type Run, scene } from "../scene.ts";
import { PREDICATE_VALIDITY, PREDICATE_WINDOW, sourceKeyOf, standingSchemes } from "./t0-standing.ts";
import { births } from "./t1-births.ts";
import { hashlockWork } from "./t3-hashlock.ts";

/** From T5 on the clock moves by days, and the adapter refuses these proofs' window before it looks any further. */
const until = "T5";
const ercs = [8419] as const;

const CHECKS = {
  proved: { id: "T3-C15", name: "A counts one accepted task, and its proof of that holds", ercs: [8419, 8414] },
  admitted: { id: "T3-C16", name: "A has a track record, on the adapter's word", ercs },
  content: { id: "T3-C17", name: "The assertion names the sources and the question, and lasts 30 days", ercs },
  spent: { id: "T3-C18", name: "The track record's nullifier is spent", ercs },
  replay: { id: "T3-C19", name: "The track record's proof cannot be used again", ercs, until },
  stolen: { id: "T3-C20", name: "B cannot use the proof of A's track record", ercs, until },
  otherScheme: { id: "T3-C21", name: "The proof cannot pass for a credential", ercs },
  answersNo: { id: "T3-C22", name: "Asked for two tasks, the circuit answers no", ercs },
  refusesNo: { id: "T3-C23", name: "A proof that answers no is refused, and leaves nothing on record", ercs },
  flipped: { id: "T3-C24", name: "That answer cannot be changed to yes", ercs, until },
  stale: { id: "T3-C25", name: "A track record proved for two epochs ago is refused", ercs },
} as const;

/** W's source signs what A did, a relying party asks, and A answers: truly, to a harder question, and too late. */
async function proveTrackRecord(run: Run) {
  const { schemeId, adapter, sources } = (await run.after(standingSchemes)).predicate;
  const { A } = await run.after(births);
  const { tokenId, submissionId, settledBlock } = await run.after(hashlockWork);
  const { chainId, standing, tenders } = run.world;

  const secret = holderSecretOf(run, schemeId);
  const subjectKey = subjectKeyOf(accountSubject(chainId, A.address));
  const taskRef = taskRefOf(chainId, tenders.token.address, tokenId, submissionId);
  const { timestamp: time } = await run.reader.at(settledBlock).block();
  const records = [{ taskRef, status: ACCEPTED, time }];
  const batch = signBatch(sourceKeyOf(run), { subjectKey, schemeId, records }, commitmentOf(secret));

  const challenge = keccakJcs({
    purpose: "foga.kya.predicate.challenge/1",
    relyingParty: standing.registry.address.toLowerCase(),
    subject: accountRef(chainId, A.address),
    tender: `${tokenId}`,
    submission: `${submissionId}`,
  });
  const now = await run.now();
  const question = { challenge, t0: now - PREDICATE_WINDOW, t1: now, k: 1 };

  const { keys, admissionDomain } = await provingFor(run);
  const epoch = await adapter.read("currentEpoch");
  const witness = { batch, secret, sources, question, admissionDomain, epoch };
  run.progress("Proving A's track record");
  const [yes, no, stale] = await Promise.all([
    provePredicate(keys, witness),
    provePredicate(keys, { ...witness, question: { ...question, k: 2 } }),
    provePredicate(keys, { ...witness, epoch: epoch - 2n }),
  ]);
  return { question, admissionDomain, counted: countAccepted(batch, question), yes, no, stale };
}

export const predicateProof = scene({
  step: "T3",
  title: "A track record that stays private",
  story:
    "W's source signs a record of the work that A just had accepted. Asked whether it finished a task in the last " +
    "30 days, A proves that it did, without showing which task, how many, or who vouches for them.",

  async play(run) {
    if (skipsProofs(run, CHECKS)) return;

    const { predicate, credential } = await run.after(standingSchemes);
    const { A, B } = await run.after(births);
    await run.after(hashlockWork);
    const { schemeId, adapter, sources } = predicate;
    const { standing, chainId } = run.world;
    const { registry } = standing;
    const subject = accountSubject(chainId, A.address);

    const proved = await run.remember("T3.A.predicateProofs", () => proveTrackRecord(run));
    const admission = { subject, schemeId, ...proved.yes };
    const assertionId = await runFlow("T3.A.predicate", attestWithProof(A.operator, standing, admission));
    const [yes, no] = [decodePredicateInputs(proved.yes.publicInputs), decodePredicateInputs(proved.no.publicInputs)];
    run.record({ assertionId, question: proved.question, ...proved.yes });

    await run.check({
      ...CHECKS.proved,
      async observe() {
        const groth16 = groth16At(run.reader, await adapter.read("groth16"));
        const signals = await adapter.read("signals", [schemeId, proved.admissionDomain, yes]);
        return {
          counted: proved.counted,
          result: yes.result,
          holds: await groth16.read("verifySignals", [...decodeAbiParameters(PROOF_POINTS, proved.yes.proof), signals]),
          keyIsCommitted:
            (await groth16.read("verificationKey")) === verificationKeyFor("predicate", run.isDevelopment),
        };
      },
      expect: { counted: 1, result: 1, holds: true, keyIsCommitted: true },
    });
    await run.check({
      ...CHECKS.admitted,
      observe: async () => ({
        meets: await registry.read("check", [subject, schemeId, 1, [adapter.address]]),
        issuer: (await registry.read("getAssertion", [assertionId])).issuer,
      }),
      expect: { meets: true, issuer: adapter.address },
    });
    await run.check({
      ...CHECKS.content,
      async observe() {
        const { anchor, claimDigest, issuedAt, expiresAt } = await registry.read("getAssertion", [assertionId]);
        return { anchor, claimDigest, lasts: expiresAt - issuedAt };
      },
      expect: {
        anchor: sources.root,
        claimDigest: predicateClaimOf(proved.question, sources.root),
        lasts: PREDICATE_VALIDITY,
      },
    });
    await run.check({
      ...CHECKS.spent,
      observe: () => registry.read("isNullifierUsed", [schemeId, yes.nullifier]),
      expect: true,
    });

    await refuseReuse(run, CHECKS, admission, B.address);
    await run.refusal({
      ...CHECKS.otherScheme,
      attempt: offering(run, { ...admission, schemeId: credential.schemeId }),
      raisedBy: credential.adapter,
      error: "AdapterWrongLength",
    });

    await run.check({
      ...CHECKS.answersNo,
      observe: () => ({ k: no.k, result: no.result }),
      expect: { k: 2, result: 0 },
    });
    await run.refusal({
      ...CHECKS.refusesNo,
      attempt: offering(run, { ...admission, ...proved.no }),
      raisedBy: adapter,
      error: "PredicateNotSatisfied",
      also: {
        observe: () => registry.read("latestAssertion", [no.subjectKey, schemeId, adapter.address]),
        expect: assertionId,
      },
    });
    await run.refusal({
      ...CHECKS.flipped,
      attempt: offering(run, {
        ...admission,
        proof: proved.no.proof,
        publicInputs: encodePredicateInputs({ ...no, result: 1 }),
      }),
      raisedBy: registry,
      error: "KYA_VerifierRejected",
    });
    await run.refusal({
      ...CHECKS.stale,
      attempt: offering(run, { ...admission, ...proved.stale }),
      raisedBy: adapter,
      error: "EpochOutOfWindow",
    });
  },
});
