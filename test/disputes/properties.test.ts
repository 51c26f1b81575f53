import assert from "node:assert/strict";
import * as fc from "fast-check";
import { pad, zeroHash } from "viem";
import { fileDispute } from "../../core/flows/dispute.ts";
import { deliverCall, openCall } from "../../core/flows/service-call.ts";
import { keccakJcs } from "../../core/formats/json.ts";
import { readCase, readFinding, readRuling } from "../../core/standards/disputes/cases.ts";
import { refundClaim } from "../../core/standards/disputes/claims.ts";
import {
  duplicateSettlementQuestion,
  exclusivityKeyOf,
  objectKeyOf,
  obligationRefOf,
} from "../../core/standards/disputes/identifiers.ts";
import { policyIdOf, readPolicy } from "../../core/standards/disputes/policy.ts";
import { readCall, termsDocument } from "../../core/standards/disputes/service-calls.ts";
import { servicePolicyOf } from "../../core/standards/disputes/service-policy.ts";
import { address, bytes32, holdsFor, prose, uint } from "../support/arbitraries.ts";
import { assertHas, inForum, TRUE } from "./forum.ts";
import { openService, PERIOD, run, V2 } from "./service.ts";

const between = (min, max) => fc.bigInt({ min, max });

describe("the dispute client, on any input", () => {
  let f;
  inForum((forum) => {
    f = forum;
  });

  it("derives the registry's keys, and finds no case, finding or ruling under a stray id (8471-R58, 8471-R73)", () => {
    const object = fc.record({ chainId: uint(256), target: address, id: uint(256), versionHash: bytes32 });
    return holdsFor(12, [object, bytes32], async (object, word) => {
      const point = [object.target, object.versionHash, word];
      assert.equal(objectKeyOf(object), await f.registry.read("objectKeyOf", [object]));
      assert.equal(exclusivityKeyOf(...point), await f.registry.read("exclusivityKeyOf", point));
      assert.equal((await readCase(f.disputes, word)).state, "None");
      assert.deepEqual([await readFinding(f.disputes, word, 0), await readRuling(f.disputes, word)], [null, null]);
    });
  });

  it("asks the duplicate verifier a question that it knows (8471-R97)", async () => {
    await f.source.answers("settlementCount", 2 ** 32 - 1);
    await holdsFor(12, [uint(256), fc.integer({ min: 2, max: 2 ** 32 - 1 })], async (callId, ordinal) => {
      const { proposition, inputs } = duplicateSettlementQuestion(f.source.address, callId, ordinal);
      assert.equal((await f.duplicateVerifier.read("verify", [proposition, pad(f.source.address), inputs]))[0], TRUE);
    });
  });

  it("builds a service policy that the registry takes under the same id, and reads it back (8471-R9, 8471-R31)", async () => {
    const councilPolicyId = (await openService(f)).council.id;
    const seconds = between(300n, 2n ** 40n);
    await holdsFor(8, [seconds, seconds, seconds], async (filingWindow, decisionWindow, reviewWindow) => {
      const maxTotalDuration = 2n * decisionWindow + reviewWindow;
      const { spec, id } = servicePolicyOf(f.disputes, {
        ...{ authority: f.admin.address, councilPolicyId },
        windows: {
          filingWindow,
          decisionWindow,
          reviewWindow,
          maxTotalDuration,
          evidenceWindow: 1n,
          enactmentMargin: 0n,
        },
        lineage: { family: f.policy().family, version: 1, previous: zeroHash },
      });
      assert.equal(await f.register(spec), id);
      assert.equal(policyIdOf(await readPolicy(f.disputes, id)), id);
    });
  });

  it("writes terms that the escrow keeps, and a claim on them that is admitted (8471-R62, 8471-R65)", async () => {
    const { client, provider, recourse, ...s } = await openService(f);
    const drawnTerms = fc.record({
      ...{ service: prose, deliverable: prose, clause: prose },
      price: between(1n, 10n ** 20n),
      committedVersion: bytes32,
      disputePeriod: between(PERIOD, 2n ** 32n - 1n),
    });
    await holdsFor(8, [drawnTerms, fc.constantFrom("version", "quality", "performance")], async (drawn, complaint) => {
      const terms = { ...s.terms, ...drawn };
      const { callId } = await run(openCall(client.actor, f.disputes, { terms, recourse }));
      await run(deliverCall(provider.actor, f.disputes, { callId, declaredVersion: V2 }));
      const { price, committedVersion, disputePeriod } = terms;
      const termsHash = termsDocument(f.chain.reader.chainId, terms).hash;
      assertHas(await readCall(f.disputes, callId), { price, committedVersion, disputePeriod, termsHash, held: price });

      const claim = refundClaim(f.disputes, { recourse, callId, terms, complaint });
      const { caseId } = await run(fileDispute(client.actor, f.disputes, claim));
      assertHas(await readCase(f.disputes, caseId), {
        state: "Admitted",
        effectClass: "Binding",
        obligationRef: obligationRefOf(callId, "delivery"),
        documentHash: keccakJcs(JSON.parse(JSON.stringify(claim.document))),
      });
    });
  });
});
