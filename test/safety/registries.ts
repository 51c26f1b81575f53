import assert from "node:assert/strict";
import { parseEventLogs, zeroAddress, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { saltOf } from "../../core/standards/safety/binding.ts";
import { safetyContracts } from "../../core/standards/safety/contracts.ts";
import { Reason, Right, Verdict } from "../../core/standards/safety/types.ts";
import Safety from "../../ignition/modules/Safety.ts";
import { startChain } from "../support/chain.ts";

export const { suspend: SUSPEND, resume: RESUME, terminate: TERMINATE } = Right;
export const [CONTENT, SUBJECT, SCOPE, REASON, RESPONSE, OTHER] = [
  "content",
  "subject",
  "scope",
  "reason",
  "response",
  "other",
].map(keccakText);

/** Both registries with one specification at version 1, and shorthands for an adopter and its interveners. */
export async function startRegistries() {
  const chain = await startChain();
  const [publisher, adopter, guardian, second, lifter, stranger] = chain.wallets;
  const { specifications, bindings } = safetyContracts(await chain.deployModule(Safety));
  const registered = await publisher.do(
    specifications.call("registerSpecification", [saltOf(1n), CONTENT, "ipfs://spec", [OTHER]]),
  );
  const { specId } = specifications.event("SpecificationRegistered", registered);
  const named = (wallet, rights) => ({ account: wallet.address, rights });
  const common = {
    specRegistry: specifications.address,
    specId,
    subjectKey: SUBJECT,
    scopeKey: SCOPE,
    interveners: [named(guardian, SUSPEND | RESUME)],
  };
  let serial = 0n;

  const input = (changes = {}) => ({
    ...common,
    version: 1,
    contentHash: CONTENT,
    paramsHash: keccakText("parameters"),
    paramsLocator: "ipfs://parameters",
    authorityRef: keccakText("authority"),
    enforcement: 18,
    validFrom: 0n,
    validUntil: 0n,
    parentBindingId: zeroHash,
    salt: saltOf(++serial),
    ...changes,
  });
  const clause = (changes = {}) => ({ ...common, versions: [1], adopter: adopter.address, enforcement: 2, ...changes });
  const stopKey = (by) => [adopter.address, SUBJECT, specifications.address, specId, by.address];

  return {
    ...{ chain, specifications, bindings, specId, registered },
    ...{ publisher, adopter, guardian, second, lifter, stranger },
    named,
    input,
    clause,
    anyBinding: clause({
      versions: [],
      adopter: zeroAddress,
      subjectKey: zeroHash,
      scopeKey: zeroHash,
      enforcement: 0,
      interveners: [],
    }),
    adopt: async (changes, by = adopter) =>
      bindings.event("BindingCreated", await by.do(bindings.call("adopt", [input(changes)]))).bindingId,
    suspend: (by, id, bits, response = zeroHash) => by.do(bindings.call("suspend", [id, bits, response, REASON])),
    resume: (by, id) => by.do(bindings.call("resume", [id, REASON])),
    terminate: (by, id) => by.do(bindings.call("terminate", [id, REASON])),
    lift: (by, intervener) => by.do(bindings.call("liftStop", [...stopKey(intervener), REASON])),
    stopOf: (intervener) => bindings.read("stopOf", stopKey(intervener)),
    record: (id) => bindings.read("bindingOf", [id]),

    /** The reason by name and the restrictions, after making sure that the verdict goes with that reason. */
    async judge(id, against = clause()) {
      const [verdict, reason, restrictions] = await bindings.read("checkBinding", [id, against]);
      const due = { None: "Satisfied", SpecRegistryUnavailable: "Unknown" }[Reason.nameOf(reason)] ?? "NotSatisfied";
      assert.equal(Verdict.nameOf(verdict), due);
      return [Reason.nameOf(reason), restrictions];
    },

    eventNames: ({ logs }) =>
      parseEventLogs({ abi: [...bindings.abi, ...specifications.abi], logs }).map(({ eventName }) => eventName),
  };
}
