import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { keccak256 } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { attest, registerScheme } from "../../core/flows/standing.ts";
import { inlineJson } from "../../core/formats/data-uri.ts";
import { keccakJcs } from "../../core/formats/json.ts";
import { readRecord } from "../../core/standards/discovery/records.ts";
import { resolveAnchor } from "../../core/standards/liveness/resolver/resolve.ts";
import { attestedDescriptor, ladder } from "../../core/standards/standing/descriptors.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import { readDocument } from "../../features/documents/files.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { assertRefusal, outputOf, roomyCell } from "../skills/support.ts";
import { CALLERS } from "../support/cell.ts";
import { freePort } from "../support/project.ts";

const [REGISTRATION, AID, DESCRIPTOR, UNIT] = [
  "registration.json",
  "aid-document.json",
  "ard-agent.json",
  "auf-unit.json",
];

describe("publishing a cell's documents", () => {
  let rig;
  beforeEach(async () => {
    rig = await roomyCell();
  });
  afterEach(() => rig.close());

  const folder = () => rig.cell.config.runtime.http.documentsDir;
  const built = (file) => JSON.parse(readFileSync(join(folder(), file), "utf8"));
  const status = async () => outputOf(await rig.invoke("docs_status", {}, { caller: CALLERS.anonymous }));
  const typesOf = (facets) => facets.map(({ facetType }) => facetType);

  /** Publishes, and asserts that exactly these commitments were pending and were sent, in one transaction at most. */
  async function publish(...expected) {
    assert.deepEqual((await status()).pending, expected);
    const sent = await rig.sent();
    const output = outputOf(await rig.invoke("docs_publish"));

    assert.deepEqual([output.committed, await rig.sent()], [expected, sent + Math.min(expected.length, 1)]);
    assert.deepEqual(
      output.readBack.map(({ ok }) => ok),
      [true, true, true, true],
    );
    const { pending, stale } = await status();
    assert.deepEqual([pending, stale], [[], []]);
    return output;
  }

  it("has nothing to send after a birth, and writes seven files that hash as the manifest says (NODE-30, NODE-32)", async () => {
    const { manifest, stale } = await status();
    assert.deepEqual([manifest, stale.length], [null, 6]);
    const { version, documents } = await publish();

    assert.deepEqual([version, readdirSync(folder()).length], [1, 7]);
    assert.deepEqual(built("manifest.json").files, documents);
    for (const [file, { hash, bytes }] of Object.entries(documents)) {
      const content = readFileSync(join(folder(), file));
      assert.deepEqual([keccak256(content), keccakJcs(built(file)), content.length], [hash, hash, bytes]);
    }
  });

  it("commits inline without a public URL (NODE-31)", async () => {
    await rig.reopen({ config: { presence: { name: "Ünïcode 💡", description: "Reads filings." } } });
    await publish(REGISTRATION, AID, DESCRIPTOR, UNIT);

    const { identity, liveness } = rig.world;
    const registration = await inlineJson(await identity.registry.read("tokenURI", [rig.identity.agentId]));
    const [uri, digest] = await liveness.registry.read("documentURI", [rig.cell.address]);
    assert.deepEqual(
      [registration, await inlineJson(uri), digest],
      [built(REGISTRATION), built(AID), keccakJcs(built(AID))],
    );
    assert.deepEqual([registration.name, registration["x-foga"].binding], ["Ünïcode 💡", rig.identity.bindingId]);
    assert.equal(await rig.world.units.registry.read("latestVersion", [rig.identity.unitId]), 2);
  });

  it("sends only what a mint, an offer or an update changed (NODE-32)", async () => {
    const capabilities = async () =>
      (await readRecord(rig.world.discovery, rig.identity.recordId)).descriptor.capabilities;
    rig.writeSkill("echo");
    outputOf(await rig.invoke("skill_mint", { skill: "echo" }));
    await publish(AID, DESCRIPTOR);
    assert.deepEqual(await capabilities(), ["erc8338:echo"]);

    rig.writeSkill("echo", "return [input];");
    const { tokenId } = outputOf(await rig.invoke("skill_update", { skill: "echo" }));
    await publish(AID);

    outputOf(await rig.invoke("skill_withdraw", { skill: "echo" }));
    await publish(DESCRIPTOR);
    assert.deepEqual([await capabilities(), built("agent-card.json").skills], [undefined, []]);

    const sale = [rig.cell.address, rig.chain.wallets[3].address, BigInt(tokenId)];
    await rig.asOwner(rig.world.skills.token.call("transferFrom", sale));
    await publish(AID);
    assert.deepEqual(typesOf(built(AID).facets), ["aid:core/identity/v1"]);
  });

  it("raises the version only when a hash changes, and commits a text that comes back (NODE-30)", async () => {
    const describeAs = (description) => rig.reopen({ config: { presence: { description } } });
    const versions = [];
    for (const description of ["One.", "Two.", "One."]) {
      await describeAs(description);
      versions.push((await publish(REGISTRATION, AID, DESCRIPTOR)).version);
    }
    const { builtAt } = built("manifest.json");
    await rig.chain.mineAt((await rig.chain.now()) + 3600n);
    rmSync(folder(), { recursive: true });

    assert.deepEqual([...versions, (await publish()).version], [1, 2, 3, 3]);
    assert.equal(built("manifest.json").builtAt, builtAt);
  });

  it("renews a facet when half its year has gone", async () => {
    await publish();
    const [{ validUntil }] = built(AID).facets;
    await rig.chain.mineAt((await rig.chain.now()) + 183n * 86_400n);
    await publish(AID);
    assert.ok(built(AID).facets[0].validUntil >= validUntil + 183 * 86_400);
  });

  it("notices a commitment that was changed behind its back, and puts it right (NODE-32)", async () => {
    await rig.asOwner(rig.world.identity.registry.call("setAgentURI", [rig.identity.agentId, "ipfs://elsewhere"]));
    const [row] = (await status()).readBack;
    assert.deepEqual([row.ok, row.detail], [false, "the chain has it at ipfs://elsewhere, and it belongs inline"]);
    await publish(REGISTRATION);
  });

  it("cites the cell's standing while it counts, so that a resolver verifies it", async () => {
    const issuer = rig.chain.wallets[4];
    const scheme = {
      name: "Known",
      description: "A test.",
      dimensions: ["controller-binding"],
      ...ladder(["none", "seen", "known"]),
    };
    const schemeId = await runFlow("", registerScheme(issuer.actor, rig.world.standing, attestedDescriptor(scheme)));
    await rig.reopen({ config: { identity: { standing: { schemeId, issuers: [issuer.address] } } } });
    await publish();

    const subject = accountSubject(rig.world.chainId, rig.cell.address);
    const expiresAt = (await rig.chain.now()) + 1000n;
    await runFlow("", attest(issuer.actor, rig.world.standing, { subject, schemeId, level: 2, expiresAt }));
    await publish(AID);
    const { facets } = await resolveAnchor(rig.world, rig.cell.address, { trustedIssuers: [issuer.address] });
    assert.deepEqual(
      [facets.current[1].facetType, facets.current[1].verification.status],
      ["aid:core/kya/v1", "verified"],
    );

    await rig.chain.mineAt(expiresAt);
    await publish(AID);
    assert.equal(built(AID).facets.length, 1);
  });

  it("commits by URL with a public one, where a resolver finds every facet sound (NODE-31)", async () => {
    const listen = `127.0.0.1:${await freePort()}`;
    const url = `http://${listen}`;
    await rig.reopen({ config: { runtime: { http: { publicUrl: `http://user:secret@${listen}/?token=secret` } } } });
    outputOf(await rig.invoke("skill_mint", { skill: "foga-probe" }));
    await publish(REGISTRATION, AID, DESCRIPTOR);

    const { onChain } = await status();
    assert.deepEqual(
      [onChain[REGISTRATION].uri, onChain[AID].uri, onChain[DESCRIPTOR].uri],
      [`${url}/.well-known/agent-registration.json`, `${url}/documents/aid-document.json`, "inline"],
    );
    for (const file of readdirSync(folder())) assert.doesNotMatch(JSON.stringify(built(file)), /secret/);
    assert.deepEqual(
      built(REGISTRATION).services.map(({ name }) => name),
      ["MCP", "A2A", "web", "DID"],
    );

    const server = await serveEntrances(rig.catalog, { listen });
    const sources = { fetch: async (uri) => (await fetch(uri)).json() };
    const { facets } = await resolveAnchor(rig.world, rig.cell.address, sources).finally(() => server.close());
    assert.deepEqual(typesOf(facets.current), [
      "aid:core/identity/v1",
      "aid:skills/erc8338/v1",
      "aid:x/foga/endpoints/v1",
    ]);
    assert.deepEqual(facets.invalid, []);

    await rig.chain.mineAt((await rig.chain.now()) + 3600n);
    await publish();
    await rig.reopen({ config: { presence: { image: `${url}/logo.png` } } });
    await publish(AID);
  });

  it("writes and sends nothing in a simulation, a build or a status (NODE-6, NODE-32, FF-36)", async () => {
    await rig.reopen({ config: { presence: { description: "Changed." } } });
    const before = [await rig.sent(), await rig.cell.store.facts.all(), false];

    const simulated = outputOf(await rig.invoke("docs_publish", {}, { mode: "simulate" }));
    assert.deepEqual([simulated.committed, simulated.unchanged], [(await status()).pending, [UNIT]]);
    assert.equal(
      (await rig.invoke("docs_publish", {}, { mode: "build" })).calls[0].label,
      "registration+aid+descriptor",
    );
    assert.deepEqual([await rig.sent(), await rig.cell.store.facts.all(), existsSync(folder())], before);
  });

  it("neither overwrites nor serves someone's own files, and sends nothing that it could not write", async () => {
    await rig.reopen({ config: { presence: { description: "Changed." } } });
    const { config } = rig.cell;
    const sent = await rig.sent();
    mkdirSync(folder());
    writeFileSync(join(folder(), "server.json"), "mine");

    assertRefusal(await rig.invoke("docs_publish"), "input", /server.json is not from a build.*documentsDir/);
    assert.equal(readFileSync(join(folder(), "server.json"), "utf8"), "mine");
    assert.equal(await readDocument(config, "server.json"), undefined);

    await rig.reopen({ config: { runtime: { http: { documentsDir: "documents/server.json/within" } } } });
    assertRefusal(await rig.invoke("docs_publish"), "input", /cannot be written to \(ENOTDIR\)/);
    await rig.reopen({
      config: { runtime: { http: { documentsDir: "." } }, presence: { description: "x".repeat(9000) } },
    });
    assertRefusal(await rig.invoke("docs_publish"), "input", /at most 18000 fit on chain/);
    assert.equal(await rig.sent(), sent);

    await rig.reopen({ config: { presence: { description: "Short." } } });
    await publish(REGISTRATION, AID, DESCRIPTOR);
    for (const file of ["cell.config.json", "../cell.config.json", "./server.json", "constructor"])
      assert.equal(await readDocument(rig.cell.config, file), undefined);
  });
});
