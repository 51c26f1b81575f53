import assert from "node:assert/strict";
import { concat, keccak256, pad, zeroHash } from "viem";
import { keccakText } from "../../core/formats/json.ts";
import { readAssertion, readStanding } from "../../core/standards/standing/assertions.ts";
import { agentSubject, subjectKeyOf, tokenSubject } from "../../core/standards/standing/subjects.ts";
import { assertReverts } from "../support/chain.ts";
import { UNKNOWN, useLedger } from "./ledger.ts";

describe("ERC-8419 binding", () => {
  const t = useLedger();
  const bindingOf = async (id) => (await readAssertion(t.standing, id)).binding;
  const levelBy = async (name, subject = t.agent) =>
    (await t.registry.read(name, [subject, t.ids.owned, [t.issuer.address]]))[0];

  it("stores the witness that the scheme's kind of binding asks for (8419-R5, 8419-R6, 8419-R7, 8419-R9)", async () => {
    const claimDigest = keccakText("this very build");
    for (const [schemeId, witness, binding] of [
      [t.ids.ordered, zeroHash, "NotApplicable"],
      [t.ids.owned, keccak256(pad(t.owner.address)), "Satisfied"],
      [t.ids.instance, claimDigest, "Satisfied"],
    ]) {
      const read = await readAssertion(t.standing, await t.attest({ subject: t.agent, schemeId, claimDigest }));
      assert.deepEqual([read.bindingWitness, read.binding], [witness, binding]);
    }
  });

  it("stops counting once the agent is sold, except for a reader who asks it not to look (8419-R13, 8419-R40, 8419-R46, 8419-R48)", async () => {
    const id = await t.attest({ subject: t.agent, schemeId: t.ids.owned });
    await t.sell(t.owner, t.stranger);

    assert.deepEqual(
      [await bindingOf(id), await levelBy("resolve"), await levelBy("resolveLocal")],
      ["Violated", 0, 2],
    );
    assert.deepEqual(await readStanding(t.standing, t.agent, t.ids.owned, [t.issuer.address]), []);
  });

  it("counts again when the agent comes back (8419-R10)", async () => {
    const id = await t.attest({ subject: t.agent, schemeId: t.ids.owned });
    await t.sell(t.owner, t.stranger);
    await t.sell(t.stranger, t.owner);
    assert.deepEqual([await bindingOf(id), await levelBy("resolve")], ["Satisfied", 2]);
  });

  it("refuses to bind a subject whose owner it cannot read (8419-R8)", async () => {
    for (const subject of [
      t.subject,
      tokenSubject(31337, t.identity.address, t.agentId),
      agentSubject(1, t.identity.address, t.agentId),
      agentSubject(31337, t.identity.address, 999n),
      agentSubject(31337, t.stranger.address, t.agentId),
      { ...t.agent, subjectData: concat([t.agent.subjectData, "0x00"]) },
    ]) {
      await assertReverts(t.attest({ subject, schemeId: t.ids.owned }), "KYA_BindingUnevaluable", [
        subjectKeyOf(subject),
        1,
      ]);
    }
  });

  for (const [fault, answer] of [
    ["uses up its gas", "0x"],
    ["answers too little", "0x01"],
    ["answers no address", UNKNOWN],
  ]) {
    it(`still answers, cheaply, when the agent's registry ${fault} (8419-R9)`, async () => {
      const registry = await t.chain.deployMock("FixedAnswer");
      await t.owner.do(registry.call("set", [pad(t.owner.address)]));
      const subject = agentSubject(31337, registry.address, 1n);
      const id = await t.attest({ subject, schemeId: t.ids.owned });
      await t.owner.do(registry.call("set", [answer]));

      assert.deepEqual([await bindingOf(id), await levelBy("resolve", subject)], ["Unevaluable", 0]);
      assert.ok((await t.stranger.do(t.registry.call("bindingStatus", [id]))).gasUsed < 150_000n);
    });
  }
});
