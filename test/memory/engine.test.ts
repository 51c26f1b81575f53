import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { playDemo } from "../../agent/memory/demo.ts";
import { createSpace, StaleVersion } from "../../agent/memory/index.ts";
import { openStore } from "../../core/store/store.ts";
import { storedSpace } from "../../features/memory/storage.ts";
import { migrations } from "../../features/memory/tables.ts";
import { readOntology } from "../../tasks/memory/files.ts";
import { scratchDir } from "../support/files.ts";
import { storeFor } from "../support/postgres.ts";
import { history, MODEL, ONTOLOGY, opened, PERSON, pictureOf, play, put } from "./histories.ts";

const colour = (value, more) => ({
  kind: "claim",
  subject: "door",
  axis: "colour",
  value,
  text: `It is ${value}`,
  ...more,
});
const note = (text, more) => ({ kind: "claim", subject: "door", axis: "note", text, ...more });
const idsOf = ({ made }, kind) => made.filter((each) => each.kind === kind).map(({ id }) => id);
const record = (space, ...proposals) => put(space, { type: "record", source: "a test", proposals });
const claimed = async (space, proposal) => idsOf(await record(space, proposal), "claim")[0];
const nextOf = async (space) => (await space.status()).next;

describe("the memory engine", () => {
  describe("over random histories", () => {
    const played = [];
    let store;
    before(async () => {
      store = await openStore(await storeFor(":memory:"), migrations);
      for (const steps of await fc.sample(history, { seed: 11, numRuns: 80 })) {
        const space = await opened();
        const outcome = await play(space, steps);
        played.push({ space, steps, ...outcome, picture: await pictureOf(space, outcome.ids) });
      }
    });
    after(() => store.close());

    const ofKind = ({ records }, kind) => records.filter((each) => each.kind === kind);

    it("reaches every state of every kind of record", () => {
      const seen = new Set(
        played.flatMap(({ picture }) => picture.records.map(({ kind, status }) => `${kind} ${status}`)),
      );
      const states = {
        claim: ["active", "superseded", "withdrawn"],
        decision: ["active", "stale", "superseded", "withdrawn"],
        pair: ["pending", "compatible", "contradictory", "moot"],
        contradiction: ["open", "resolved", "dismissed", "moot"],
      };
      const all = Object.entries(states).flatMap(([kind, list]) => list.map((status) => `${kind} ${status}`));
      assert.deepEqual(
        all.filter((state) => !seen.has(state)),
        [],
      );
    });

    it("accounts for every atom, and the atoms spell their input", () => {
      for (const { picture, texts } of played) {
        const byId = new Map(picture.records.map((each) => [each.id, each]));
        for (const [input, text] of texts) {
          assert.ok(
            byId
              .get(input)
              .atoms.map((id) => byId.get(id).text)
              .join("")
              .startsWith(text),
          );
        }
        const atoms = ofKind(picture, "atom");
        for (const { id, into, residual } of atoms) {
          assert.equal(into.length === 0, typeof residual === "string");
          for (const made of into) assert.ok(byId.get(made).atoms.includes(id));
        }
        const residuals = atoms.filter(({ into, input }) => into.length === 0 && byId.get(input).status === "active");
        assert.deepEqual(picture.residuals, residuals);
        assert.deepEqual(picture.status.coverage, { atoms: atoms.length, residuals: residuals.length });
      }
    });

    it("has no cycle in any lineage", async () => {
      for (const { space, picture } of played) {
        const graphs = await Array.fromAsync(ofKind(picture, "claim"), ({ id }) => space.lineage(id));
        let edges = [...ofKind(picture, "supersession"), ...graphs.flatMap((graph) => graph.edges)];
        while (edges.length > 0) {
          const targets = new Set(edges.map(({ to }) => to));
          const rest = edges.filter(({ from }) => targets.has(from));
          assert.notEqual(rest.length, edges.length, JSON.stringify(rest));
          edges = rest;
        }
      }
    });

    it("leaves no two active values of an exclusive axis without a contradiction, and none open over a retired claim", () => {
      for (const { picture } of played) {
        const active = ofKind(picture, "claim").filter(({ status }) => status === "active");
        const standing = ofKind(picture, "contradiction").filter(
          ({ status }) => status === "open" || status === "dismissed",
        );
        for (const a of active.filter(({ value }) => value)) {
          for (const b of active.filter(({ subject, value }) => subject === a.subject && value && value !== a.value)) {
            assert.ok(standing.some(({ claims }) => claims.includes(a.id) && claims.includes(b.id)));
          }
        }
        const open = standing.filter(({ status }) => status === "open");
        assert.ok(open.flatMap(({ claims }) => claims).every((id) => active.some((claim) => claim.id === id)));
        assert.equal(picture.status.counts.openContradictions, open.length);
        assert.deepEqual(
          picture.open.contradictions.map(({ id }) => id),
          open.map(({ id }) => id).reverse(),
        );
      }
    });

    it("gives the same model when its events are replayed, in memory and in a store", async () => {
      for (const [index, { space, ids, picture }] of played.entries()) {
        const events = JSON.parse(JSON.stringify(await Array.fromAsync(space.events())));
        const stored = index < 15 ? [storedSpace(store.cell("c"), { owner: "o", name: `replay-${index}` })] : [];
        for (const copy of [createSpace(), ...stored]) {
          await copy.replay(events.slice(0, events.length >> 1));
          await copy.replay(events);
          assert.deepEqual(await pictureOf(copy, ids), picture);
        }
      }
    });

    it("lets exactly one of two writers on one version win", async () => {
      for (const [index, { steps }] of played.slice(0, 16).entries()) {
        const handle = () => storedSpace(store.cell("c"), { owner: "o", name: `race-${index}` });
        const writers = index % 2 ? [handle(), handle()] : Array(2).fill(createSpace());
        await play(await opened(writers[0]), steps);
        const basedOn = await writers[0].version();

        const results = await Promise.allSettled(
          writers.map((space, n) =>
            space.write({ basedOn, by: PERSON, change: { type: "record", source: "race", text: `writer${n}` } }),
          ),
        );
        assert.deepEqual(results.map(({ status }) => status).sort(), ["fulfilled", "rejected"]);
        const loser = results.findIndex(({ reason }) => reason instanceof StaleVersion);
        assert.equal(
          results[loser].reason.message,
          `The write is based on version ${basedOn}, but the space is at version ${basedOn + 1}.`,
        );
        assert.equal((await writers[0].search(`writer${loser}`)).records.length, 0);
        assert.equal((await writers[0].search(`writer${1 - loser}`)).records.length, 1);
      }
    });

    it("keeps a context within its size", async () => {
      for (const { space } of played) {
        for (const maxChars of [500, 1500])
          assert.ok(JSON.stringify(await space.context({ maxChars })).length <= maxChars);
      }
    });
  });

  it("keeps nothing of a write that fails halfway", async () => {
    const space = await opened();
    await assert.rejects(record(space, colour("red"), colour("mauve")), {
      message: "A claim on colour cannot have the value mauve.",
    });
    await assert.rejects(record(space, colour("red", { quote: "ruby" })), {
      message: 'The input does not say "ruby".',
    });
    assert.deepEqual([await space.version(), (await space.status()).counts.claims], [1, 0]);
  });

  it("answers a write that is repeated under its id with its first receipt", async () => {
    const space = await opened();
    const write = { basedOn: 1, id: "job-1", by: PERSON, change: { type: "record", source: "a test", text: "Once." } };
    assert.deepEqual(await space.write(write), await space.write(write));
    await assert.rejects(space.write({ ...write, id: "job-2" }), StaleVersion);
    await assert.rejects(space.write({ ...write, change: { ...write.change, text: "Twice." } }), StaleVersion);
  });

  it("takes a model's word as a proposal only", async () => {
    const space = await opened();
    const red = await claimed(space, colour("red"));
    const proposals = [
      colour("blue", { basis: "observed", quote: "blue" }),
      note("It may creak", { confidence: 0.3, quote: "creak" }),
      { kind: "evidence", claim: red, role: "outcome", held: false, basis: "observed", text: "I saw it", quote: "saw" },
    ];
    const text = "It is blue. Does it creak? I saw it.";
    const receipt = await put(space, { type: "record", source: "a chat", text, proposals }, MODEL);

    assert.equal((await space.get(idsOf(receipt, "claim")[0])).basis, "interpreted");
    assert.deepEqual(
      (await space.residuals()).map((atom) => [atom.text, atom.residual]),
      [
        ["Does it creak? ", "Its confidence of 0.3 is below 0.5."],
        ["I saw it.", "An outcome must be observed, and not by a model."],
      ],
    );
    const [contradiction] = idsOf(receipt, "contradiction");
    await assert.rejects(put(space, { type: "resolve", contradiction, keep: [red], reason: "I like it" }, MODEL), {
      message: "A model proposes extractions and verdicts. It cannot resolve anything.",
    });
  });

  it("refuses a whole batch that lacks a verdict, and requeues an unsure one", async () => {
    const space = await opened();
    await record(space, note("It opens inward"), note("It opens outward"), note("It is locked"));
    const ids = (await space.batch()).pairs.map(({ id }) => id);
    const verdicts = ids.map((pair, index) => ({
      pair,
      contradicts: index < 2,
      confidence: index === 1 ? 0.4 : 1,
      reason: "r",
    }));

    await assert.rejects(put(space, { type: "judge", verdicts: [verdicts[0], verdicts[0], verdicts[1]] }), {
      message: `The whole batch is refused: ${ids[2]} has no verdict, ${ids[0]} has two.`,
    });
    assert.equal((await space.batch()).pairs.length, 3);
    assert.equal(idsOf(await put(space, { type: "judge", verdicts }, MODEL), "contradiction").length, 1);
    assert.deepEqual(
      (await space.batch()).pairs.map(({ id }) => id),
      [ids[1]],
    );
  });

  it("pairs a claim with an old one that shares its words, and with only a few", async () => {
    const space = await opened();
    const old = await claimed(space, note("The hinges were greased yesterday"));
    await record(space, ...Array.from({ length: 60 }, (_, n) => note(`Remark number${n}`)));
    const pairs = idsOf(await record(space, note("Nobody greased those hinges")), "pair");
    assert.equal(pairs.length, 4);
    assert.equal((await space.get(pairs[0])).claims[0], old);
  });

  it("changes a bond's reading and never its history", async () => {
    const space = await opened();
    const claim = await claimed(space, colour("red", { basis: "speculative" }));
    await record(space, { kind: "evidence", claim, role: "support", text: "The tin says red" });
    await record(space, colour("red", { basis: "speculative" }));
    const [input] = idsOf(await record(space, colour("blue", { basis: "observed" })), "input");
    const before = await space.bond(claim);
    assert.deepEqual((await space.get(claim)).bond, {
      support: 1,
      opposition: 0,
      prediction: 1,
      held: 0,
      failed: 1,
      reading: "refuted",
    });

    await put(space, { type: "withdraw", input, reason: "The wrong door" });
    const [latest, ...earlier] = await space.bond(claim);
    assert.deepEqual([latest.change, latest.reading, earlier], ["withdrawn", "supported", before]);
  });

  it("leads through doubts, then workstreams in the order of their prerequisites", async () => {
    const space = await opened();
    const decide = (workstream, more) =>
      record(space, { kind: "decision", subject: "door", workstream, text: "Go", ...more });
    assert.deepEqual(await nextOf(space), { action: "learn", workstream: "plan", why: "Nothing is known of colour." });
    const red = await claimed(space, colour("red"));
    assert.equal((await nextOf(space)).workstream, "plan");
    const [decision] = idsOf(await decide("plan", { restsOn: [red] }), "decision");
    assert.equal((await nextOf(space)).workstream, "build");

    const receipt = await record(space, colour("blue"));
    const { action, target: contradiction } = await nextOf(space);
    assert.equal(action, "resolve");
    await put(space, { type: "resolve", contradiction, keep: idsOf(receipt, "claim"), reason: "Repainted" });
    assert.equal((await nextOf(space)).target, decision);
    await decide("plan", { replaces: decision });
    await decide("build");
    assert.equal((await nextOf(space)).action, "none");

    await put(space, { type: "withdraw", input: idsOf(receipt, "input")[0], reason: "It was the gate" });
    assert.equal((await space.get(red)).status, "active");
  });

  it("puts first what the focus names, however old, and shows a disputed claim only in its dispute", async () => {
    const space = await opened();
    await record(space, colour("red"), colour("blue"), note("The zebra knocker is loose", { subject: "porch" }));
    await record(
      space,
      ...Array.from({ length: 50 }, (_, n) => [
        colour("red", { subject: `s${n}` }),
        colour("green", { subject: `s${n}` }),
      ]).flat(),
    );

    const { items, openContradictions } = await space.context({ subjects: ["DOOR"], maxChars: 900 });
    assert.deepEqual([openContradictions, items[0].kind, items[0].subject], [51, "contradiction", "door"]);
    assert.deepEqual(
      items.filter(({ kind, axis }) => kind === "claim" && axis === "colour"),
      [],
    );
    assert.equal((await space.context({ query: "zebras" })).items[0].subject, "porch");
  });

  it("shows what weighs most about a subject, however much has been said of it since", async () => {
    const space = await opened();
    const flood = (make) => record(space, ...Array.from({ length: 30 }, (_, n) => make(n)));
    const first = async () => (await space.context({ subjects: ["door"] })).items[0].id;
    const red = await claimed(space, colour("red", { basis: "observed" }));
    await flood((n) => colour("red", { subject: `s${n}` }));
    await flood((n) => note(`Remark${n}`));
    assert.equal(await first(), red);
  });

  for (const order of ["oldest", "newest"]) {
    it(`lets a claim and a decision stand again when all that displaced them is withdrawn, ${order} first`, async () => {
      const space = await opened();
      const decision = (replaces) => ({ kind: "decision", subject: "door", workstream: "plan", text: "Go", replaces });
      const receipts = [await record(space, colour("red"), decision())];
      for (const value of ["green", "blue"]) {
        const receipt = await record(space, colour(value), decision(idsOf(receipts.at(-1), "decision")[0]));
        const [contradiction] = idsOf(receipt, "contradiction");
        await put(space, { type: "resolve", contradiction, keep: idsOf(receipt, "claim"), reason: "Repainted" });
        receipts.push(receipt);
      }

      const [first, ...later] = receipts;
      const states = () =>
        Array.fromAsync(["claim", "decision"], async (kind) => (await space.get(idsOf(first, kind)[0])).status);
      for (const receipt of order === "oldest" ? later : later.toReversed()) {
        assert.deepEqual(await states(), ["superseded", "superseded"]);
        await put(space, { type: "withdraw", input: idsOf(receipt, "input")[0], reason: "It was the gate" });
      }
      assert.deepEqual(await states(), ["active", "active"]);
    });
  }

  it("neither asks for nor takes anything more from an input that was withdrawn", async () => {
    const space = await opened();
    const [input, atom] = (await put(space, { type: "record", source: "a forgery", text: "It is red." })).made;
    await put(space, { type: "withdraw", input: input.id, reason: "Forged" });
    assert.deepEqual([await space.residuals(), (await space.get(atom.id)).residual], [[], "Its input was withdrawn."]);
    await assert.rejects(record(space, colour("red", { atoms: [atom.id] })), {
      message: `${atom.id} is part of ${input.id}, which is withdrawn.`,
    });
  });

  it("refuses a message that was cut inside a character, which no import would take", async () => {
    const change = { type: "message", conversation: "c", id: "m", role: "user", text: "🙂".slice(0, 1) };
    await assert.rejects(put(await opened(), change), { message: /text must be well-formed text/ });
  });

  it("finds every record with all the words, page by page", async () => {
    const space = await opened();
    const texts = Array.from({ length: 300 }, (_, n) => `${n % 2 ? "odd" : "even"} ${n % 7 ? "plain" : "lucky"} ${n}`);
    await put(space, { type: "record", source: "a list", text: texts.join("\n") });
    const found = [];
    for (let past; past !== null; ) {
      const { records, next } = await space.search("Lucky ODD", { limit: 5, past });
      found.push(...records.map(({ text }) => text.trim()));
      past = next;
    }
    assert.deepEqual(found, texts.filter((text) => text.startsWith("odd lucky")).reverse());
  });

  it("replaces a message in its place, and in its own conversation only", async () => {
    const space = await opened();
    const say = async (at, conversation, id, more) =>
      space.write({
        basedOn: await space.version(),
        at,
        by: MODEL,
        change: { type: "message", conversation, id, role: "assistant", ...more },
      });
    await say(1, "a", "m1", { status: "streaming", text: "Hel" });
    await say(2, "a", "m2", { text: "Next" });
    await say(3, "b", "m1", { text: "Elsewhere" });
    await say(4, "a", "m1", { text: "Hello", tools: { calls: [{ name: "look" }] } });

    const shown = async (name) =>
      (await space.messages(name)).map((it) => [it.id, it.status, it.text, it.createdAt, it.updatedAt, it.tools]);
    assert.deepEqual(await shown("a"), [
      ["m1", "done", "Hello", 1, 4, { calls: [{ name: "look" }] }],
      ["m2", "done", "Next", 2, 2, undefined],
    ]);
    assert.deepEqual(await shown("b"), [["m1", "done", "Elsewhere", 3, 3, undefined]]);
  });

  it("reads an ontology as people save it, and names what is wrong with one", async () => {
    const path = join(scratchDir(), "ontology.json");
    writeFileSync(
      path,
      `\ufeff${JSON.stringify(ONTOLOGY, null, 2).replaceAll("\n", "\r\n").replace('"colour"', '" Colour "')}`,
    );
    assert.deepEqual(await readOntology(path), ONTOLOGY);

    const workstreams = [
      { name: "plan", requires: ["build"] },
      { name: "build", requires: ["plan"] },
    ];
    writeFileSync(path, JSON.stringify({ ...ONTOLOGY, workstreams }));
    await assert.rejects(readOntology(path), {
      message: `${path} is not an ontology: its content has prerequisites that go in a circle, so these can never begin: plan, build.`,
    });
  });

  it("plays the demo from two promises to their replacement", async () => {
    const { scenes, lineage } = await playDemo();
    assert.deepEqual(
      scenes.map(({ next }) => next.action),
      ["learn", "decide", "judge", "resolve", "decide", "extract"],
    );
    assert.equal(lineage.edges.filter(({ kind }) => kind === "superseded").length, 2);
  });
});
