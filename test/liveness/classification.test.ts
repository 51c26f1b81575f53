import assert from "node:assert/strict";
import { inlineUri } from "../../core/formats/data-uri.ts";
import { jcs, keccakJcs, keccakText, sha256Jcs } from "../../core/formats/json.ts";
import { AnchorState } from "../../core/standards/liveness/anchor.ts";
import { logTag } from "../../core/standards/liveness/resolver/issuer-log.ts";
import { acknowledges, resolveSnapshot } from "../../core/standards/liveness/resolver/resolve.ts";
import { describePublished, published } from "../support/vectors.ts";

const NOW = 100_000;
const OUTCOME = 50_000;
const LOG = "https://issuer.example/log";
const [subject, issuer, rival] = ["1", "2", "3"].map((digit) => `eip155:1:0x${digit.repeat(40)}`);
const [claim, correction] = ["claim", "correction"].map(keccakText);
const registry = `0x${"8".repeat(40)}`;

const content = (value) => ({ value, canonical: jcs(value) });

function snapshotOf(document, { digest = keccakJcs(document), state = "ACTIVE", ...changes } = {}) {
  return {
    chainId: 1,
    aid: subject,
    now: NOW,
    record: { state, binding: { registry, agentId: 7n }, document: { uri: "", digest } },
    isForeign: false,
    registration: null,
    document: content(document),
    intervals: [{ registry, agentId: 7n, from: 10, until: null }],
    recordedDigest: async () => undefined,
    assertionBehind: async () => null,
    ...changes,
  };
}

const documentOf = (facets, more) => ({ version: "aid-document/v1", aid: subject, facets, ...more });

const facet = (changes) => ({
  facetType: "aid:x/acme/forecast/v1",
  provenance: "ATTESTED",
  issuer,
  observedAt: 20,
  validUntil: NOW + 1,
  digest: claim,
  access: { mode: "PUBLIC" },
  resolver: { kind: "uri" },
  ...changes,
});

/** The proof is the moment itself, which the test's clocks take on trust. */
const committed = (at, { anchor = "block", log, ...changes } = {}) =>
  facet({
    subjectWindow: { from: 0, until: OUTCOME },
    committedAt: { anchor, proof: { token: `${at}` }, log },
    ...changes,
  });
const trusting = async ({ token }) => (token === "forged" ? null : { at: Number(token) });
const clocks = { block: trusting, ots: trusting, rfc3161: trusting };

const resolve = (facets, sources, changes) =>
  resolveSnapshot(snapshotOf(documentOf(facets), changes), { clocks, ...sources });

/** Where the first facet was sorted to, with its marks. */
async function judged(facets, sources, changes) {
  const sorted = (await resolve(facets, sources, changes)).facets;
  const marked = Object.entries(sorted).flatMap(([bucket, list]) => list.map((each) => ({ bucket, ...each })));
  return marked.find((each) => (each.facet ?? each).digest === facets[0].digest);
}

const assertMarks = async (marked, expected) => assert.partialDeepStrictEqual(await marked, expected);

describe("ERC-8434 resolver's judgement", () => {
  describe("of a document", () => {
    it("discards one with another digest, another anchor's and a malformed one, and says why (8434-R52, 8434-R81)", async () => {
      const cases = [
        [snapshotOf(documentOf([facet()]), { digest: claim }), /does not have the digest/],
        [snapshotOf(documentOf([facet()], { aid: rival })), /another anchor's/],
        [snapshotOf(documentOf([facet()], { nickname: "Ada" })), /malformed.*nickname/s],
        [snapshotOf(documentOf(Array(257).fill(facet()))), /malformed.*256/s],
        [snapshotOf(documentOf([]), { document: null }), /could not be read/],
      ];
      for (const [snapshot, reason] of cases) {
        const { document, facets, reasons } = await resolveSnapshot(snapshot, {});
        assert.deepEqual([document, facets.current], [null, []]);
        assert.match(reasons.join(), reason);
      }
    });

    it("may lower ACTIVE to STALE, and raises nothing (8434-R45, 8434-R46)", async () => {
      const stateWith = async (state, active) =>
        (await resolve([], {}, { state, registration: content({ active }) })).resolvedState;
      assert.deepEqual(
        [await stateWith("ACTIVE", true), await stateWith("ACTIVE", false), await stateWith("STALE", true)],
        ["ACTIVE", "STALE", "STALE"],
      );
    });

    it("confirms a link only when it is returned (8434-R79)", async () => {
      const others = { [issuer]: { alsoKnownAs: [subject] }, [rival]: {} };
      const snapshot = snapshotOf(documentOf([], { alsoKnownAs: [issuer, rival, "did:web:far.example"] }));
      const { links } = await resolveSnapshot(snapshot, { documentOf: async (link) => others[link] ?? null });
      assert.deepEqual(
        links.map(({ status }) => status),
        ["confirmed", "unconfirmed", "unchecked"],
      );
    });

    it("owns a discovery entry only if the anchor points to it (8434-R80)", async () => {
      const registration = content({ services: [{ name: "web", endpoint: "https://ada.example" }] });
      const resolution = await resolveSnapshot(
        snapshotOf(documentOf([], { alsoKnownAs: ["urn:air:ada"] }), { registration }),
        {},
      );
      const entries = ["https://ada.example", "urn:air:ada", "https://impostor.example"];
      assert.deepEqual(
        entries.map((entry) => acknowledges(resolution, entry)),
        [true, true, false],
      );
    });

    it("owns no entry that only the buyer of its agent points to (8434-R48, 8434-R80)", async () => {
      const registration = content({ services: [{ name: "web", endpoint: "https://buyer.example" }] });
      const intervals = [{ registry, agentId: 7n, from: 10, until: 20 }];
      const resolution = await resolve([], {}, { state: "STALE", registration, intervals });
      assert.equal(acknowledges(resolution, "https://buyer.example"), false);
    });
  });

  describe("of validity", () => {
    it("rejects a facet without an end or not yet begun, and keeps its neighbours (8434-R53)", async () => {
      const { facets } = await resolve([facet({ validUntil: undefined }), facet({ validFrom: NOW + 1 }), facet()]);
      assert.match(facets.invalid[0].reason, /malformed.*validUntil/s);
      assert.equal(facets.invalid[1].reason, "it is not yet valid");
      assert.equal(facets.current.length, 1);
    });

    it("rejects a SELF facet that the registry contradicts (8434-R54)", async () => {
      const against = (digest) => judged([facet({ provenance: "SELF" })], {}, { recordedDigest: async () => digest });
      await assertMarks(against(correction), {
        bucket: "invalid",
        reason: "the registry records another digest for its type",
      });
      await assertMarks(against(claim), { bucket: "current" });
    });

    it("checks public content under the facet's algorithm, and leaves a ZK commitment alone (8434-R37)", async () => {
      const uri = inlineUri({ rain: true });
      const digest = sha256Jcs({ rain: true });
      await assertMarks(judged([facet({ uri, digest, digestAlg: "sha256" })]), { bucket: "current" });
      await assertMarks(judged([facet({ uri, digest })]), {
        bucket: "invalid",
        reason: "its content has another digest",
      });
      await assertMarks(judged([facet({ uri, digest, access: { mode: "ZK" } })]), { bucket: "current" });
    });

    it("makes history of a facet from its last second on, and dates every answer (8434-R55, 8434-R78)", async () => {
      await assertMarks(judged([facet({ validUntil: NOW, observedAt: undefined })]), {
        bucket: "history",
        observedAt: NOW,
      });
      await assertMarks(resolve([]), { observedAt: NOW });
    });

    it("labels a provisional facet, open and then overdue, and overlooks a final one's deadline (8434-R38, 8434-R71, 8434-R72)", async () => {
      const provisional = (finalizeBy) => judged([facet({ finality: "provisional", finalizeBy })]);
      await assertMarks(provisional(NOW + 1), { bucket: "current", finality: "provisional", finalization: "open" });
      await assertMarks(provisional(NOW), { finalization: "overdue" });
      await assertMarks(judged([facet({ finalizeBy: NOW })]), {
        bucket: "current",
        finality: "final",
        finalization: undefined,
      });
    });

    it("takes SELF facets and unpinned observations as the subject's word (8434-R73, 8434-R74)", async () => {
      for (const provenance of ["SELF", "OBSERVED"])
        await assertMarks(judged([facet({ provenance })]), { verification: { status: "self-asserted" } });
      await assertMarks(judged([facet()]), { verification: { status: "unverified" } });
    });
  });

  describe("of attribution", () => {
    const review = (changes, ofAgent) =>
      facet({ resolver: { kind: "erc8004-reputation", chainId: 1, agentId: 7, ...ofAgent }, ...changes });

    it("counts an agent's evidence only from a time when the anchor held that agent (8434-R62)", async () => {
      await assertMarks(judged([review({ observedAt: undefined, validFrom: 10 })]), {
        bucket: "current",
        attribution: "in-interval",
      });

      const strays = [
        review({ observedAt: 9 }),
        review({ observedAt: undefined }),
        review({}, { agentId: 8 }),
        review({}, { chainId: 2 }),
        review({}, { kind: "erc8004-identity", registry: `0x${"9".repeat(40)}` }),
      ];
      for (const stray of strays) await assertMarks(judged([stray]), { bucket: "unattributable" });
    });

    it("keeps an address's evidence from a gap, marked (8434-R63)", () =>
      assertMarks(judged([facet({ observedAt: 9, resolver: { kind: "erc8414" } })]), {
        bucket: "current",
        attribution: "outside-interval",
      }));

    it("attributes nothing of an agent's when the intervals are void (8434-R51)", async () => {
      const { facets, reasons } = await resolve([review()], {}, { intervals: null });
      assert.equal(facets.unattributable.length, 1);
      assert.match(reasons.join(), /logs and views disagree/);
    });
  });

  describe("of timing", () => {
    it("is pre-outcome only beyond each clock's tolerance, and leaves provenance alone (8434-R65, 8434-R66, 8434-R67, 8434-R69)", async () => {
      for (const [anchor, tolerance] of Object.entries({ block: 12, rfc3161: 60, ots: 7200 })) {
        await assertMarks(judged([committed(OUTCOME - tolerance - 1, { anchor })]), {
          timing: "pre-outcome",
          provenance: "ATTESTED",
        });
        const close = await judged([committed(OUTCOME - tolerance, { anchor })]);
        assert.equal(close.timing, "integrity-only");
        assert.match(close.timingReason, new RegExp(`tolerance \\(${tolerance} s\\)`));
      }
      const precise = { clocks: { rfc3161: async () => ({ at: OUTCOME - 2, tolerance: 1 }) } };
      await assertMarks(judged([committed(0, { anchor: "rfc3161" })], precise), { timing: "pre-outcome" });
    });

    it("is none without a commitment, and integrity-only without a proof or a period (8434-R64, 8434-R66)", async () => {
      await assertMarks(judged([facet()]), { timing: "none" });
      for (const weak of [committed("forged"), committed(OUTCOME), committed(1, { subjectWindow: undefined })]) {
        await assertMarks(judged([weak]), { timing: "integrity-only" });
      }
      await assertMarks(judged([committed(1)], { clocks: {} }), { timing: "integrity-only" });
    });
  });

  describe("of an issuer's log", () => {
    const logged = committed(1, { log: { uri: LOG, position: 0 } });
    const entry = (content, more) => ({ tag: logTag(subject, logged), content, ...more });
    const logWith = (entries, changes) => ({ logOf: async () => ({ uri: LOG, declaredAt: 0, entries, ...changes }) });

    it("grants pre-outcome only to the one claim in a log declared in time (8434-R70, 8434-R83)", async () => {
      const cases = [
        [logWith([entry(claim), entry(correction, { tag: claim })]), "unique", "pre-outcome"],
        [logWith([entry(correction), entry(claim, { supersedes: correction })]), "unique-latest", "pre-outcome"],
        [logWith(null), "unchecked", "pre-outcome"],
        [logWith([entry(claim), entry(correction)]), "duplicate", "integrity-only"],
        [logWith([]), "missing", "integrity-only"],
        [logWith([entry(claim)], { declaredAt: OUTCOME }), "undeclared", "integrity-only"],
        [logWith([entry(claim)], { uri: "https://other.example" }), "undeclared", "integrity-only"],
        [{}, "undeclared", "integrity-only"],
      ];
      for (const [sources, exclusivity, timing] of cases)
        await assertMarks(judged([logged], sources), { exclusivity, timing });
    });

    it("finds a replacement that the subject leaves out, even with the log uncited (8434-R57)", async () => {
      const sources = logWith([entry(claim), entry(correction, { supersedes: claim })]);
      for (const shown of [logged, committed(1)]) {
        await assertMarks(judged([shown], sources), {
          bucket: "history",
          supersededBy: correction,
          supersessionTiming: "unknown",
        });
      }
    });
  });

  describe("of supersession", () => {
    const replacedAt = (at, changes) => committed(at, { digest: correction, supersedes: claim, ...changes });

    it("dates a replacement, and flags a firm claim taken back after the outcome (8434-R57, 8434-R59, 8434-R60, 8434-R61)", async () => {
      const cases = [
        [committed(1), replacedAt(2), "before-outcome", false],
        [committed(1), replacedAt("forged"), "unknown", false],
        [committed(1), replacedAt(OUTCOME), "not-before-outcome", true],
        [committed(1, { finality: "provisional" }), replacedAt(OUTCOME), "not-before-outcome", false],
      ];
      for (const [first, second, supersessionTiming, reversedAfterOutcome] of cases) {
        await assertMarks(judged([first, second]), {
          bucket: "history",
          supersededBy: correction,
          timing: "pre-outcome",
          supersessionTiming,
          reversedAfterOutcome,
        });
      }
    });

    it("reports, and otherwise ignores, one by another issuer (8434-R58)", async () => {
      const { facets, reasons } = await resolve([facet(), replacedAt(2, { issuer: rival })]);
      assert.equal(facets.current.length, 2);
      assert.match(reasons.join(), /Another issuer claims to supersede/);
    });
  });
});

describePublished("ERC-8434 resolver fixtures", () => {
  function resolveFixture(fixture, now) {
    const { aid, document, trustedTimestamps = {}, issuerLogs = {}, logEntries, authorityIntervals = [] } = fixture;
    const binding = { ...fixture.binding, agentId: BigInt(fixture.binding.agentId) };
    const snapshot = snapshotOf(document, {
      aid,
      now,
      chainId: 11155111,
      state: AnchorState.nameOf(fixture.state),
      digest: fixture.documentDigest,
      registration: content(fixture.registrationFile),
      intervals: authorityIntervals.map((interval) => ({ ...binding, ...interval })),
    });

    const typeOf = (digest) => document.facets.find((each) => each.digest === digest).facetType;
    const ots = async (_, digest) => ({ at: trustedTimestamps[digest] ?? trustedTimestamps[typeOf(digest)] });
    const entryOf = ({ provenAt, anchor, ...entry }) => ({
      ...entry,
      proven: provenAt && { at: provenAt, clock: anchor },
    });
    const logOf = async (name) =>
      name in issuerLogs ? { ...issuerLogs[name], entries: logEntries[issuerLogs[name].uri].map(entryOf) } : null;
    return resolveSnapshot(snapshot, { clocks: { ots }, logOf });
  }

  for (const name of ["interval-gap.json", "supersession-hidden.json", "finalization.json"]) {
    it(`resolves ${name} as expected`, async () => {
      const { now, [name]: expected } = published(8434, "vectors/fixtures/expected.json");
      const { resolvedState, facets } = await resolveFixture(published(8434, "vectors/fixtures", name), now);

      assert.equal(resolvedState, expected.resolvedState);
      for (const { bucket, ...marks } of expected.facets) assert.partialDeepStrictEqual(facets[bucket].shift(), marks);
      assert.deepEqual(Object.values(facets).flat(), []);
    });
  }
});
