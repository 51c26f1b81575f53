import assert from "node:assert/strict";
import { join } from "node:path";
import { keccak256, zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { openCredentialScheme, openPredicateScheme } from "../../core/flows/proved-schemes.ts";
import { stringify } from "../../core/formats/json.ts";
import { issueCredential } from "../../core/zk/credential.ts";
import { keySetOf, publicKeyOf } from "../../core/zk/key-set.ts";
import { ACCEPTED, signBatch } from "../../core/zk/predicate.ts";
import { developmentVerificationKey } from "../../core/zk/verification-key.ts";
import { standingFeature } from "../../features/standing/feature.ts";
import { holderSecretOf } from "../../features/standing/papers.ts";
import { dryFirst } from "../gates/dry-runs.ts";
import { assertRefusal, outputOf, ROOMY } from "../gates/market.ts";
import { writeFolder } from "../hiring/factoring.ts";
import { startCell } from "../support/cell.ts";

const DAY = 86_400n;
const SIGNER = keccak256("0x01");

describe("standing as capabilities", () => {
  let [rig, deployer, other, keySet] = [];

  // A proof is too dear to make three times.
  const dry = dryFirst({ capabilities: standingFeature.capabilities.filter(({ name }) => !name.includes("_prove_")) });
  const ask = (name, input) => dry.ask(rig, name, input);
  const levelOf = async (address, schemeId, issuer) =>
    (await ask("kya_check", { address, schemeId, issuers: [issuer] })).level;
  const keep = (name, text) => writeFolder(join(rig.dir, "standing"), { [`${name}.json`]: text });

  function open(flow, circuit, more, bounds) {
    const epochs = { epochLength: 30n * DAY, epochGrace: 1n };
    const terms = {
      verificationKey: developmentVerificationKey(circuit),
      keySetRoot: keySetOf(keySet).root,
      ...epochs,
    };
    const scheme = { name: circuit, description: "A test.", dimensions: [], ...more, terms: { ...terms, ...bounds } };
    return runFlow(circuit, flow(deployer.actor, rig.world.standing, scheme));
  }

  async function assertUnrecorded(schemeId, { signature }) {
    const tables = await rig.cell.store.db.introspection.getTables();
    const rows = stringify(
      await Promise.all(tables.map(({ name }) => rig.cell.store.db.selectFrom(name).selectAll().execute())),
    );
    assert.ok(rows.includes(schemeId));
    for (const secret of [(await holderSecretOf(rig.cell, schemeId)).slice(2), `${signature.S}`]) {
      assert.equal(rows.includes(secret), false);
    }
  }

  before(async () => {
    rig = await startCell({ config: { policy: { budget: ROOMY } } });
    [deployer, other] = rig.chain.wallets;
    keySet = [publicKeyOf(SIGNER)];
    await ask("group_open", { group: ["standing"] });
  });

  after(() => rig.close());

  it("attests under a scheme of its own, and can revoke with the group closed", async () => {
    const { schemeId } = await ask("standing_register", { name: "Known", description: "Met.", levels: ["known"] });
    const word = { subject: other.address, schemeId, level: 1 };
    assertRefusal(await rig.invoke("standing_attest", { ...word, level: 2 }), "input", /has no level 2/);
    assertRefusal(await rig.invoke("standing_attest", { ...word, subject: rig.cell.address }), "input", /for itself/);
    assertRefusal(await rig.invoke("standing_attest", { ...word, schemeId: zeroHash }), "input", /There is no scheme/);

    const { assertionId } = await ask("standing_attest", word);
    assert.equal(await levelOf(other.address, schemeId, rig.cell.address), 1);
    await ask("group_close", { group: ["standing"] });
    await ask("standing_revoke", { assertionId });
    assert.equal(await levelOf(other.address, schemeId, rig.cell.address), 0);
    await ask("group_open", { group: ["standing"] });
  });

  it("proves a credential from a file as people save it, and records neither it nor the secret", async () => {
    const { schemeId, adapter } = await open(openCredentialScheme, "credential", { labels: ["none", "a", "b"] });
    const { subjectKey, commitment } = await ask("standing_commitment", { schemeId });
    const verdict = { subjectKey, schemeId, level: 1, claimDigest: zeroHash, expiresAt: (await rig.chain.now()) + DAY };
    const paper = { schema: "foga.credential/1", ...issueCredential(SIGNER, verdict, BigInt(commitment)), keySet };
    const prove = (name) => rig.invoke("standing_prove_credential", { paper: name });

    assertRefusal(await prove("absent"), "input", /There is no .*absent\.json/);
    assertRefusal(await prove("../cell.config"), "input", /^paper: must be/);
    keep("raised", stringify({ ...paper, level: 2 }));
    assertRefusal(await prove("raised"), "input", /The signature does not cover this content/);

    keep("good", `\uFEFF${stringify(paper, 2).replaceAll("\n", "\r\n")}`);
    outputOf(await prove("good"));
    assert.equal(await levelOf(rig.cell.address, schemeId, adapter.address), 1);
    await assertUnrecorded(schemeId, paper);
  });

  it("proves a track record, and makes no proof that would answer no", async () => {
    const bounds = { validity: DAY, minimumCount: 1, lookback: 30n * DAY };
    const { schemeId, adapter } = await open(openPredicateScheme, "predicate", { source: "a test" }, bounds);
    const { subjectKey, commitment } = await ask("standing_commitment", { schemeId });
    const now = await rig.chain.now();
    const batch = { subjectKey, schemeId, records: [{ taskRef: 7n, status: ACCEPTED, time: now - 60n }] };
    const paper = { schema: "foga.track-record/1", ...signBatch(SIGNER, batch, BigInt(commitment)), keySet };
    keep("work", stringify(paper));

    const question = { paper: "work", from: `${now - DAY}` };
    assertRefusal(await rig.invoke("standing_prove_predicate", { ...question, tasks: 2 }), "input", /fewer than 2/);
    await ask("standing_prove_predicate", question);
    assert.equal(await levelOf(rig.cell.address, schemeId, adapter.address), 1);
    await assertUnrecorded(schemeId, paper);
  });
});
