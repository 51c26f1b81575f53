import type { Write } from "./events.ts";
import type { Lineage } from "./lineage.ts";
import type { NextAction } from "./next-action.ts";
import { createSpace } from "./space.ts";

type Scene = { title: string; version: number; lines: string[]; next: NextAction };

const ONTOLOGY = {
  schema: "foga.ontology/1" as const,
  workstreams: [{ name: "planning" }, { name: "shipping", requires: ["planning"], needsDecision: true }],
  axes: [{ name: "delivery", workstream: "planning", required: true }],
};

const about = { subject: "the lighthouse lens", axis: "delivery" };
const MODEL = { kind: "model", name: "a scripted reader" } as const;
const OWNER = { kind: "person", name: "the owner" } as const;

/** A made-up workshop promises one lens to two buyers. Each line that it tells is read back from the engine. */
export async function playDemo(): Promise<{ scenes: Scene[]; lineage: Lineage }> {
  const space = createSpace();
  const scenes: Scene[] = [];

  async function scene(title: string, by: Write["by"], change: Write["change"]) {
    const { version, made } = await space.write({ basedOn: await space.version(), by, change });
    const lines: string[] = [];
    for (const record of await Array.fromAsync(made, ({ id }) => space.get(id))) {
      const label = `${record.kind} ${record.id}`;
      if (record.kind === "atom" && record.residual) lines.push(`residual ${record.id}: ${record.text.trim()}`);
      if (record.kind === "claim" || record.kind === "decision")
        lines.push(`${label} (${record.basis}): ${record.text}`);
      if (record.kind === "pair") lines.push(`${label}: ${record.claims.join(" and ")} wait for a judge`);
      if (record.kind === "contradiction") lines.push(`${label}, of ${record.claims.join(" and ")}: ${record.reason}`);
      if (record.kind === "supersession") lines.push(`${record.from} is superseded by ${record.to}`);
    }
    scenes.push({ title, version, lines, next: (await space.status()).next });
    return (kind: string) => made.find((each) => each.kind === kind)?.id ?? "";
  }

  const letter = (source: string, promise: string, rest: string) =>
    scene(`A letter to ${source}`, MODEL, {
      type: "record",
      source,
      text: `${promise} ${rest}`,
      proposals: [{ kind: "claim", ...about, text: promise, quote: promise, basis: "speculative" }],
    });

  await scene("A workshop opens a space", OWNER, { type: "open", ontology: ONTOLOGY });
  await letter("North Cape", "Our only lens ships to North Cape in May.", "The fog has lifted here.");
  const second = await letter("Gull Rock", "Gull Rock will have our only lens in May.", "Mind the third step.");
  const judged = await scene("A judge answers the batch", MODEL, {
    type: "judge",
    verdicts: [
      { pair: second("pair"), contradicts: true, confidence: 0.9, reason: "One lens cannot go to two places." },
    ],
  });
  const resolved = await scene("The owner replaces both promises", OWNER, {
    type: "resolve",
    contradiction: judged("contradiction"),
    reason: "Gull Rock agreed to wait.",
    replacement: { ...about, text: "North Cape gets the lens in May, and Gull Rock a second in July.", confidence: 1 },
  });
  const decision = { subject: about.subject, workstream: "shipping", restsOn: [resolved("claim")] };
  await scene("The owner decides", OWNER, {
    type: "record",
    source: "the owner",
    proposals: [{ kind: "decision", ...decision, text: "Book the May boat to North Cape." }],
  });
  return { scenes, lineage: await space.lineage(resolved("claim")) };
}
