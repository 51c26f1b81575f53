import { unlessReverted } from "../../../core/chain/revert.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { openCredentialScheme, openPredicateScheme } from "../../../core/flows/proved-schemes.ts";
import { registerScheme } from "../../../core/flows/standing.ts";
import { attestedDescriptor, ladder } from "../../../core/standards/standing/descriptors.ts";
import { DAY } from "../../../core/time.ts";
import type { Circuit } from "../../../core/zk/circuits.ts";
import { type KeySet, keySetOf, publicKeyOf } from "../../../core/zk/key-set.ts";
import { verificationKeyFor } from "../../../node/keys/proving.ts";
import { type Run, scene } from "../scene.ts";

const EPOCHS = { epochLength: 30n * DAY, epochGrace: 1n };
const LEVELS = ["none", "known", "bound", "audited"];

/** How far back A is asked about its work. The adapter allows a week more, for the proof to arrive. */
export const PREDICATE_WINDOW = 30n * DAY;
export const PREDICATE_VALIDITY = 30n * DAY;

/** W's two signing keys. Each has one job, so neither's signature can pass for the other's. */
export const attestorKeyOf = (run: Run) => run.keys.W.secret("kya attestor");
export const sourceKeyOf = (run: Run) => run.keys.W.secret("kya source");

function termsFor(run: Run, circuit: Circuit, signers: KeySet) {
  return { verificationKey: verificationKeyFor(circuit, run.isDevelopment), keySetRoot: signers.root, ...EPOCHS };
}

export const standingSchemes = scene({
  step: "T0",
  title: "Three kinds of standing",
  story:
    "W registers three schemes. Under the first it vouches for agents in its own name. Under the second an agent " +
    "proves that it holds W's credential, and under the third that it has had work accepted, without showing either.",

  async play(run) {
    const { W } = run.keys;
    const { standing } = run.world;
    const issuers = keySetOf([publicKeyOf(attestorKeyOf(run))]);
    const sources = keySetOf([publicKeyOf(sourceKeyOf(run))]);

    const known = attestedDescriptor({
      name: "FOGA standing",
      description: "How well the issuer knows a cell.",
      dimensions: ["controller-binding"],
      ...ladder(LEVELS),
    });
    const verified = {
      name: "FOGA credential",
      description: "The level that a hidden attestor signed for a cell.",
      dimensions: ["accountability"],
      labels: [...LEVELS, "verified"],
      terms: termsFor(run, "credential", issuers),
    };
    const experienced = {
      name: "FOGA track record",
      description: "A cell has had recent work accepted.",
      dimensions: ["behavioral"],
      source: "signed ERC-8414 settlements",
      terms: {
        ...termsFor(run, "predicate", sources),
        validity: PREDICATE_VALIDITY,
        minimumCount: 1,
        lookback: PREDICATE_WINDOW + 7n * DAY,
      },
    };

    // A world that was deployed with another setup cannot verify our proofs, so W then brings its own verifier.
    const worldsKey = await unlessReverted(standing.groth16.read("verificationKey"));
    const groth16 = worldsKey === verified.terms.verificationKey ? standing.groth16.address : undefined;

    const attested = { schemeId: await runFlow("T0.W.S_att", registerScheme(W, standing, known)) };
    const credential = await runFlow("T0.W.S_cred", openCredentialScheme(W, standing, verified, groth16));
    const predicate = await runFlow("T0.W.S_pred", openPredicateScheme(W, standing, experienced));
    run.record({
      S_att: attested.schemeId,
      S_cred: { schemeId: credential.schemeId, adapter: credential.adapter.address, issuerSetRoot: issuers.root },
      S_pred: { schemeId: predicate.schemeId, adapter: predicate.adapter.address, sourceSetRoot: sources.root },
    });

    await run.check({
      id: "T0-C1",
      name: "The credential adapter accepts only W's set of attestors",
      ercs: [8419],
      observe: () => credential.adapter.read("requiredIssuerSetRoot"),
      expect: issuers.root,
    });
    await run.check({
      id: "T0-C3",
      name: "The attested scheme is registered",
      ercs: [8419],
      observe: () => standing.schemes.read("schemeExists", [attested.schemeId]),
      expect: true,
    });
    await run.check({
      id: "T0-C4",
      name: "The credential scheme is registered, with W's adapter as its verifier",
      ercs: [8419],
      observe: async () => (await standing.schemes.read("getScheme", [credential.schemeId])).verifier,
      expect: credential.adapter.address,
    });
    await run.check({
      id: "T0-C5",
      name: "The predicate scheme is registered, and its adapter accepts only W's set of sources",
      ercs: [8419],
      observe: async () => ({
        verifier: (await standing.schemes.read("getScheme", [predicate.schemeId])).verifier,
        sourceSetRoot: await predicate.adapter.read("requiredSourceSetRoot"),
      }),
      expect: { verifier: predicate.adapter.address, sourceSetRoot: sources.root },
    });

    return { attested, credential: { ...credential, issuers }, predicate: { ...predicate, sources } };
  },
});
