import assert from "node:assert/strict";
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { zeroHash } from "viem";
import { Contract } from "../../core/chain/contract.ts";
import { createReader } from "../../core/chain/reader.ts";
import { recordIdOf } from "../../core/standards/discovery/anchors.ts";
import { agentDescriptor, controllerDid, skillDescriptor } from "../../core/standards/discovery/descriptors.ts";
import { createGateway } from "../../core/standards/discovery/gateway/gateway.ts";
import { RecordStatus, registerRecord } from "../../core/standards/discovery/records.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { discoveryWorld, PACKAGE_HASH } from "./support.ts";

const ORIGIN = "https://find.example";
const OTHER = "https://other.example/api/v1";

describe("an ERC-8444 gateway", () => {
  let world, discovery, chainId, alice, bob, fetched;

  /** What it fetches is answered from `sites`, by URL. */
  function gatewayOf({ sites = {}, contracts = discovery, ...options } = {}) {
    const fetch = async (url, init) => {
      fetched.push({ url, body: init?.body && JSON.parse(init.body) });
      return url in sites ? Response.json(sites[url]) : new Response("", { status: 404 });
    };
    const tokens = { skills: { token: world.skills }, tenders: { token: world.tasks } };
    const handle = createGateway(
      { discovery: contracts, ...tokens },
      { origin: ORIGIN, maxAgeMs: 0, fetch, ...options },
    );
    async function ask(path, body) {
      const init = body && { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) };
      const response = await handle(new Request(ORIGIN + path, init));
      return { status: response.status, ...(await response.json()) };
    }
    return { handle, ask, search: (text, more) => ask("/api/v1/search", { query: { text }, ...more }) };
  }
  const namesIn = ({ results }) => results.map(({ displayName }) => displayName);

  async function offer(name, { summary = "Reads filings.", domain, anchor } = {}) {
    anchor ??= await world.mintSkill();
    const descriptor = skillDescriptor({ name, version: "1", summary, packageHash: PACKAGE_HASH, domain });
    await alice.do(registerRecord(discovery, anchor, descriptor));
    return { ...anchor, recordId: recordIdOf(chainId, anchor) };
  }
  const retire = ({ recordId }) => alice.do(discovery.registry.call("setStatus", [recordId, RecordStatus.Retired]));

  before(async () => {
    world = await discoveryWorld();
    ({ discovery, alice, bob } = world);
    ({ chainId } = world.chain.reader);
  });
  beforeEach(() => {
    fetched = [];
  });
  rewindAfterEach(() => world.chain);

  it("describes itself at its well-known address, over HTTP (8444-R58)", async () => {
    const server = serve({ fetch: gatewayOf().handle, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
    try {
      await once(server, "listening");
      const { entries } = await (await fetch(`http://127.0.0.1:${server.address().port}/.well-known/ard.json`)).json();
      assert.partialDeepStrictEqual(entries, [{ type: "application/ai-registry+json", url: `${ORIGIN}/api/v1` }]);
    } finally {
      server.close();
    }
  });

  it("ranks by relevance, filters and pages (8444-R56)", async () => {
    await offer("Auditor");
    await offer("Filings digest");
    await offer("Painter", { summary: "Paints." });
    const { search, ask } = gatewayOf();

    const first = await search("FILINGS", { pageSize: 1 });
    assert.partialDeepStrictEqual(first.results, [{ displayName: "Filings digest", score: 100, "value:level": 2 }]);
    const last = await search("FILINGS", { pageSize: 1, pageToken: first.pageToken });
    assert.deepEqual([namesIn(last), last.pageToken], [["Auditor"], undefined]);

    const filtered = async (filter) => namesIn(await ask("/api/v1/search", { query: { text: "filings", filter } }));
    assert.deepEqual(await filtered({ displayName: ["Auditor", "Painter"], "data.package": "erc8338" }), ["Auditor"]);
    assert.deepEqual(await filtered({ displayName: "Auditor", "constructor.name": "Object" }), []);
  });

  it("lists no record that is sold, retired or of a look-alike token (8444-R46, 8444-R47)", async () => {
    const sold = await offer("Sold");
    await alice.do(world.skills.call("transferFrom", [alice.address, bob.address, sold.id]));
    await retire(await offer("Retired"));
    const poser = await world.chain.deploy("SkillToken", ["FOGA Skill", "FSKL"]);
    await alice.do(poser.call("mintSkill", [alice.address, alice.address, PACKAGE_HASH, PACKAGE_HASH, "ipfs://x"]));
    await offer("Posing", { anchor: { target: poser.address, id: 1n } });

    const { search, ask } = gatewayOf();
    assert.deepEqual(namesIn(await search("filings")), []);
    assert.partialDeepStrictEqual(await ask(`/api/v1/records/${sold.recordId}`), {
      consistent: true,
      entry: { "value:adopted": false },
    });
    assert.partialDeepStrictEqual(await ask(`/api/v1/records/${zeroHash}`), { status: 404, errorCode: "NOT_FOUND" });
  });

  it("fetches only a claimed domain's manifest, and follows what that says (8444-R49, 8444-R50)", async () => {
    await offer("probe", { domain: "ada.example" });
    await offer("stray", { domain: "user@elsewhere.example/x?", summary: "Strays." });
    await alice.do(discovery.registry.call("claimDomain", ["ada.example"]));
    const [url, identifier] = ["https://ada.example/.well-known/ard.json", "urn:air:ada.example:skills:probe"];
    const sites = { [url]: { entries: [{ identifier, "value:controller": controllerDid(chainId, alice.address) }] } };
    const { search } = gatewayOf({ sites });

    assert.partialDeepStrictEqual((await search("probe")).results, [{ identifier, "value:binding": "verified" }]);
    assert.deepEqual(fetched, [{ url, body: undefined }]);
    delete sites[url];
    assert.partialDeepStrictEqual((await search("probe")).results, [{ "value:stale": [identifier] }]);
  });

  it("merges, names or leaves out other registries, as it is asked (8444-R53, 8444-R56, 8444-R59)", async () => {
    await offer("Auditor");
    const retired = await offer("Retired");
    await retire(retired);
    const anchor = `eip155:${chainId}/erc721:${retired.target}/${retired.id}`;
    const results = [
      { identifier: "urn:air:other.example:skills:a", displayName: "Theirs", score: 70, source: ORIGIN },
      { identifier: "urn:air:other.example:skills:b", displayName: "Revived", score: 99, "value:anchor": anchor },
    ];
    const referrals = [OTHER, "https://down.example/api/v1"];
    const { search } = gatewayOf({ referrals, sites: { [`${OTHER}/search`]: { results } } });

    const [alone, referred] = [
      await search("filings", { federation: "none" }),
      await search("filings", { federation: "referrals" }),
    ];
    assert.deepEqual(
      [namesIn(alone), alone.referrals, namesIn(referred), fetched],
      [["Auditor"], undefined, ["Auditor"], []],
    );
    assert.deepEqual(
      referred.referrals.map(({ url }) => url),
      referrals,
    );

    const merged = await search("filings");
    assert.deepEqual([namesIn(merged), merged.results[0].source], [["Theirs", "Auditor"], OTHER]);
    assert.equal(fetched[0].body.federation, "none");
  });

  it("counts the values of fields (8444-R57)", async () => {
    await offer("One");
    await offer("Two");
    const agent = agentDescriptor({ chainId, account: alice.address, name: "Alice" });
    await alice.do(registerRecord(discovery, { target: alice.address, id: 0n }, agent));

    const facets = [
      { field: "value:kind", limit: 1 },
      { field: "displayName", minCount: 2 },
    ];
    assert.deepEqual((await gatewayOf().ask("/api/v1/explore", { resultType: { facets } })).facets, {
      "value:kind": { buckets: [{ value: "skill", count: 2 }], otherCount: 1 },
      displayName: { buckets: [], otherCount: 3 },
    });
  });

  it("refuses a malformed or oversized request", async () => {
    const query = { text: "a" };
    const bodies = ["{", {}, { query: { text: " " } }, { query, pageSize: 101 }, { query, federation: "all" }];
    for (const body of [...bodies, { query, padding: "x".repeat(70_000) }]) {
      const answer = await gatewayOf().ask("/api/v1/search", body);
      assert.partialDeepStrictEqual(answer, { status: 400, errorCode: "INVALID_ARGUMENT" });
    }
  });

  it("keeps an endpoint's error to itself, recovers, and then answers from memory", async () => {
    await offer("Auditor");
    let isDown = true;
    const rpc = (...request) => (isDown ? Promise.reject(new Error("key SECRET")) : world.chain.rpc(...request));
    const registry = new Contract(createReader(rpc, chainId), discovery.registry.abi, discovery.registry.address);
    const { search } = gatewayOf({ contracts: { registry }, maxAgeMs: 3_600_000 });

    assert.deepEqual(await search("filings"), {
      status: 500,
      errorCode: "INTERNAL_ERROR",
      message: "The chain could not be read. Try again shortly.",
    });
    isDown = false;
    assert.deepEqual(namesIn(await search("filings")), ["Auditor"]);
    isDown = true;
    assert.deepEqual(namesIn(await search("filings")), ["Auditor"]);
  });
});
