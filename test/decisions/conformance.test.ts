import assert from "node:assert/strict";
import Ajv from "ajv/dist/2020.js";
import { hashTypedData, zeroAddress, zeroHash } from "viem";
import { Contract } from "../../core/chain/contract.ts";
import { keccakText } from "../../core/formats/json.ts";
import { ballotTypedData } from "../../core/standards/decisions/ballots.ts";
import { policyDocument, resultReceipt } from "../../core/standards/decisions/documents.ts";
import { EnactmentStatus, NodeStatus } from "../../core/standards/decisions/enums.ts";
import { policyIdOf, readPolicy } from "../../core/standards/decisions/policy.ts";
import { assertReverts, rewindAfterEach } from "../support/chain.ts";
import { describePublished, published } from "../support/vectors.ts";
import { all, any, court, kOf, leaf, openCourt, roster, submitter, TERMS, veto, WINDOW } from "./court.ts";

const vectorsOf = (name) => published(8436, "vectors", `${name}.json`);

describe("ERC-8436 conformance", () => {
  let c, registry;
  before(async () => {
    c = await court();
    ({ registry } = c);
  });
  rewindAfterEach(() => c.chain);

  /** The issue registry's code, as if deployed at another address. */
  async function registryAt({ chain, registry }, address) {
    await chain.rpc("hardhat_setCode", address, await chain.reader.code(registry.address));
    return new Contract(chain.reader, registry.abi, address);
  }

  it("ties the issue registry to one policy registry that it can read (8436-R1)", async () => {
    assert.equal(await registry.read("policies"), c.policies.address);
    for (const address of [zeroAddress, registry.address]) {
      await assertReverts(c.chain.deploy("ACDFRegistry", [address]), "ACDFUnsupportedPolicyRegistry", [address]);
    }
  });

  it("declares its interfaces (8436-R2)", async () => {
    const ids = ["0x01ffc9a7", "0xb362eb4e", "0xd31aae30", "0xffffffff"];
    const declared = (contract) => Promise.all(ids.map((id) => contract.read("supportsInterface", [id])));
    assert.deepEqual(await declared(c.policies), [true, true, false, false]);
    assert.deepEqual(await declared(registry), [true, false, true, false]);
  });

  it("runs on block time (8436-R6)", async () => {
    assert.equal(await registry.read("CLOCK_MODE"), "mode=timestamp");
    assert.equal(BigInt(await registry.read("clock")), await c.chain.now());
  });

  describePublished("with the published vectors", () => {
    it("derives and accepts each policy (8436-R9)", async () => {
      const seconds = /^(window|appealWindow|maxTotalDuration|ackWindow)$/;
      for (const { name, spec: given, policyId } of vectorsOf("policy-id").vectors) {
        const spec = JSON.parse(JSON.stringify(given), (key, value) => (seconds.test(key) ? BigInt(value) : value));
        assert.equal(policyIdOf(spec), policyId, name);
        assert.equal(await c.register(spec), policyId, name);
        assert.equal(policyIdOf(await readPolicy(c.decisions, policyId)), policyId, name);
      }
    });

    it("derives each ballot digest, on chain and off (8436-R66)", async () => {
      const { domain, vectors } = vectorsOf("ballot-digest");
      const there = await registryAt(c, domain.verifyingContract);
      for (const { digest, ...ballot } of vectors) {
        assert.equal(hashTypedData(ballotTypedData(domain.chainId, domain.verifyingContract, ballot)), digest);
        assert.equal(await there.read("ballotDigest", Object.values(ballot)), digest);
      }
    });

    it("gives issues the ids that were seen on Sepolia (8436-R33)", async () => {
      const { vectors } = vectorsOf("issue-id");
      const sepolia = await openCourt({ chainId: vectors[0].chainId });
      const policyId = await sepolia.register();

      const filed = {};
      for (const { registry: address, counter, issueId } of vectors) {
        const there = await registryAt(sepolia, address);
        filed[address] ??= [];
        while (filed[address].length < counter) {
          const input = sepolia.filing(policyId, { question: keccakText(`${filed[address].length}`) });
          filed[address].push(
            there.event("IssueFiled", await sepolia.consumer.do(there.call("file", [input]))).issueId,
          );
        }
        assert.equal(filed[address][counter - 1], issueId);
      }
    });

    it("tallies each roster (8436-R63, 8436-R64)", async () => {
      for (const row of vectorsOf("kofn-tally").vectors) {
        const members = c.voters.slice(0, row.n);
        const issue = await c.issue({ bodies: [roster(members, row.k)] });
        // The deciding ballot has to come last.
        const ballots = [...Array(row.no).fill(false), ...Array(row.yes).fill(true)];
        if (row.expected === "No") ballots.reverse();

        for (const [seat, approve] of ballots.entries()) await issue.vote(members[seat], approve);
        if (row.closed) await c.chain.mineAt(issue.filedAt + WINDOW + 1n);
        assert.equal((await issue.body())[0], row.expected, JSON.stringify(row));
      }
    });

    it("combines each set of three children (8436-R73, 8436-R74, 8436-R75, 8436-R76)", async () => {
      const roots = { ALL: all(1, 2, 3), ANY: any(1, 2, 3), KOFM2: kOf(2, 1, 2, 3) };
      const statuses = { Y: NodeStatus.Yes, N: NodeStatus.No, D: NodeStatus.NoDecision };
      const bodies = Array(3).fill(submitter(c.filer));
      for (const row of vectorsOf("composition").vectors) {
        const issue = await c.issue({ bodies, nodes: [roots[row.op], leaf(0), leaf(1), leaf(2)] });
        for (const [body, child] of row.children.entries()) {
          if (child !== "P") await c.filer.do(issue.call("submitBodyResult", 1, body, statuses[child]));
        }
        assert.equal((await issue.node())[0], row.expected, JSON.stringify(row));
      }
    });

    function assertFits(schema, document) {
      const validate = new Ajv({ strict: false }).compile(vectorsOf(`${schema}.schema`));
      assert.ok(validate(JSON.parse(JSON.stringify(document))), JSON.stringify(validate.errors));
    }

    it("writes a policy as the schema describes it", () => {
      const document = policyDocument(
        c.policy({ bodies: [roster(c.judges, 2), submitter(c.filer)], nodes: [veto(1, 1, 1), leaf(0)] }),
      );
      assertFits("policy-spec", document);
      assert.partialDeepStrictEqual(document.nodes[0], { op: "VETO", silence: "REQUIRE_CLEARANCE" });
    });

    it("writes a result's receipt as the schema describes it", async () => {
      const issue = await c.issue();
      await issue.decide(true);
      await issue.poke("settleRound");
      await c.consumer.do(issue.call("recordEnactment", TERMS.effectYes, EnactmentStatus.Enacted, zeroHash));

      const receipt = await resultReceipt(c.decisions, issue.id);
      assertFits("result-receipt", receipt);
      assert.partialDeepStrictEqual(receipt, { state: "Final", outcomeType: "Decided", outcomeYes: true });
      assert.deepEqual(
        receipt.enactments.map(({ effectId, status }) => [effectId, status]),
        [[TERMS.effectYes, "Enacted"]],
      );
      await assert.rejects(resultReceipt(c.decisions, zeroHash), /has no issue 0x0{64}/);
    });
  });
});
