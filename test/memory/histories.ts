import * as fc from "fast-check";
import { ontologySchema } from "../../agent/memory/ontology.ts";
import { createSpace } from "../../agent/memory/space.ts";
import { FogaError } from "../../core/errors.ts";

export const PERSON = { kind: "person", name: "owner" };
export const MODEL = { kind: "model", name: "reader" };

export const ONTOLOGY = ontologySchema.parse({
  schema: "foga.ontology/1",
  workstreams: [
    { name: "build", requires: ["plan"], needsDecision: true },
    { name: "plan", needsDecision: true },
  ],
  axes: [
    { name: "colour", workstream: "plan", values: ["red", "green", "blue"], exclusive: true, required: true },
    { name: "note", workstream: "build" },
  ],
});

export const put = async (space, change, by = PERSON) => space.write({ basedOn: await space.version(), by, change });

export async function opened(space = createSpace()) {
  await put(space, { type: "open", ontology: ONTOLOGY });
  return space;
}

/** All that a space holds, by its receipts' ids, and all that it answers. */
export async function pictureOf(space, ids) {
  const records = await Array.fromAsync(ids, (id) => space.get(id));
  const claims = records.filter(({ kind }) => kind === "claim");
  return {
    records,
    bonds: await Array.fromAsync(claims, ({ id }) => space.bond(id, { limit: 1000 })),
    status: await space.status(),
    residuals: await space.residuals({ limit: 1000 }),
    batch: await space.batch(),
    open: await space.contradictions({ limit: 1000 }),
    context: await space.context({ subjects: ["door"], query: "paint" }),
    found: await space.search("door paint"),
    messages: [await space.messages("one"), await space.messages("two")],
  };
}

const pick = fc.nat(999);
const sentence = fc
  .array(fc.constantFrom("paint", "door", "must", "never", "shine", "早上", "é😀"), { minLength: 1, maxLength: 5 })
  .map((words) => words.join(" "));

const proposal = fc.record({
  kind: fc.constantFrom("claim", "claim", "claim", "note", "decision", "evidence"),
  subject: fc.constantFrom("door", " Door", "gate"),
  value: fc.constantFrom("red", "green", "blue"),
  role: fc.constantFrom("support", "opposition", "prediction", "outcome"),
  basis: fc.constantFrom("observed", "interpreted", "speculative"),
  confidence: fc.constantFrom(0.2, 0.6, 1, 1),
  from: fc.constantFrom("quote", "residual", "itself"),
  text: sentence,
  pick,
});

const step = fc.record({
  type: fc.constantFrom("record", "record", "record", "judge", "resolve", "resolve", "withdraw", "message"),
  by: fc.constantFrom(PERSON, PERSON, PERSON, MODEL),
  parts: fc.array(fc.tuple(sentence, fc.constantFrom(". ", "?  ", "\r\n", "。", " ")), { minLength: 1, maxLength: 4 }),
  proposals: fc.array(proposal, { maxLength: 4 }),
  pick,
});

export const history = fc.array(step, { minLength: 8, maxLength: 30, size: "max" });

const among = (list, index) => list[index % list.length];

/** Turns a step into a change that fits the space as it is. Some are refused all the same, and that is meant. */
async function changeOf(space, made, { type, parts, proposals, pick }) {
  const any = (kind, index) =>
    among(
      made.filter((each) => each.kind === kind),
      index,
    )?.id;
  const text = parts.flat().join("");

  if (type === "message")
    return { type, conversation: among(["one", "two"], pick), id: `m${pick % 3}`, role: "user", text };
  if (type === "withdraw") return { type, input: any("input", pick), reason: "false" };
  if (type === "judge") {
    const verdicts = (await space.batch()).pairs.map(({ id }, index) => ({
      pair: id,
      contradicts: (pick + index) % 2 === 0,
      confidence: among([0.3, 0.9, 1], pick + index),
      reason: "so it reads",
    }));
    return { type, verdicts };
  }
  if (type === "resolve") {
    const { id, claims = [], subject } = among((await space.contradictions()).contradictions, pick) ?? {};
    const ids = claims.map((claim) => claim.id);
    const replacement = { subject, axis: "colour", value: among(["red", "green", "blue"], pick), text };
    const ways = [{ keep: ids.slice(0, 1) }, { keep: ids.slice(1) }, { keep: ids }, { replacement }];
    return { type, contradiction: id, reason: "settled", ...among(ways, pick >> 2) };
  }

  const [residual] = await space.residuals();
  const shaped = proposals.map(({ kind, subject, value, role, from, pick, ...said }) => {
    const sources = { quote: { quote: among(parts, pick)[0] }, residual: { atoms: residual && [residual.id] } };
    const claim = any("claim", pick);
    const shapes = {
      claim: { kind, subject, axis: "colour", value },
      note: { kind: "claim", subject, axis: "note" },
      decision: { kind, subject, workstream: "plan", restsOn: claim && [claim], replaces: any("decision", pick) },
      evidence: { kind, claim, role, held: role === "outcome" ? pick % 2 === 0 : undefined },
    };
    return { ...shapes[kind], ...said, ...sources[from] };
  });
  return { type, source: "a letter", text, proposals: shaped };
}

/** Plays a history, and gives the receipts' records with the text of each input. */
export async function play(space, steps) {
  const made = [];
  const texts = new Map();
  for (const each of steps) {
    const change = await changeOf(space, made, each);
    const receipt = await put(space, change, each.by).catch((error) => {
      if (!(error instanceof FogaError)) throw error;
    });
    made.push(...(receipt?.made ?? []));
    if (receipt && change.type === "record") texts.set(receipt.made[0].id, change.text);
  }
  return { made, texts, ids: made.map(({ id }) => id) };
}
