import assert from "node:assert/strict";
import * as fc from "fast-check";
import { hashTypedData, zeroAddress, zeroHash } from "viem";
import { ballotTypedData } from "../../core/standards/decisions/ballots.ts";
import { policyDocument, resultReceipt } from "../../core/standards/decisions/documents.ts";
import { councilPolicy, readPolicy } from "../../core/standards/decisions/policy.ts";
import { address, bytes32, holdsFor, uint } from "../support/arbitraries.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { court } from "./court.ts";

const uint32 = uint(32).map(Number);
const seconds = fc.bigInt({ min: 1n, max: 2n ** 50n });
const someone = address.filter((drawn) => drawn !== zeroAddress);

describe("the decision client, on any input", () => {
  let c;
  before(async () => {
    c = await court();
  });
  rewindAfterEach(() => c.chain);

  it("builds a council that the registry takes under the same id, and reads it back (8436-R9, 8436-R32)", () => {
    const judges = fc.uniqueArray(someone, { minLength: 1, maxLength: 9 });
    return holdsFor(
      12,
      [someone, judges, fc.nat(), seconds, seconds],
      async (authority, judges, k, window, appealWindow) => {
        const lineage = { family: c.policy().family, version: 1, previous: zeroHash };
        const council = { authority, judges, k: 1 + (k % judges.length), window, appealWindow, lineage };
        const { spec, id } = councilPolicy(council);
        assert.equal(await c.register(spec), id);
        assert.deepEqual(await readPolicy(c.decisions, id), spec);
        assert.equal(BigInt(JSON.parse(JSON.stringify(policyDocument(spec))).maxTotalDuration), spec.maxTotalDuration);
      },
    );
  });

  it("signs the ballot that the registry checks (8436-R66)", () =>
    holdsFor(15, [bytes32, uint32, uint32, address, fc.boolean()], async (...args) => {
      const [issueId, round, body, voter, approve] = args;
      const typed = ballotTypedData(c.chain.reader.chainId, c.registry.address, {
        issueId,
        round,
        body,
        voter,
        approve,
      });
      assert.equal(hashTypedData(typed), await c.registry.read("ballotDigest", args));
    }));

  it("reads any subject back as it was filed, and finds nothing under another id (8436-R53)", async () => {
    const policyId = await c.register();
    const subject = fc.record({ chainId: uint(53), target: address, id: uint(256), dataHash: bytes32 });
    await holdsFor(12, [subject, bytes32], async (subject, question) => {
      const issue = await c.file(policyId, { subject, question, obligationId: c.policy().family });
      assert.partialDeepStrictEqual(JSON.parse(JSON.stringify(await resultReceipt(c.decisions, issue.id))), {
        question,
        subject: { ...subject, chainId: Number(subject.chainId), id: String(subject.id) },
      });
      await assert.rejects(resultReceipt(c.decisions, question), /has no issue/);
      assert.equal(await readPolicy(c.decisions, question), null);
    });
  });
});
