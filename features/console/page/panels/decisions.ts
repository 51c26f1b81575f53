import type { decisionList } from "../../../records/listings.ts";
import { el } from "../dom.ts";
import { moment, shortened } from "../format.ts";
import { call, type Output } from "../node.ts";
import { panel } from "../panel.ts";
import { aside, button, card, choice, code, facts, folded, json, pill, sheet, table } from "../parts.ts";

type Decision = Output<typeof decisionList>["decisions"][number];

const TONES = { allowed: "good", held: "warn", refused: "bad" } as const;
const FILTERS = { all: "All", allowed: "Allowed", held: "Held", refused: "Refused" };

let filter: keyof typeof FILTERS = "all";

/** A hold is the last layer's answer. */
const layerPill = ({ verdict, layers }: Decision, { layer, ok }: Decision["layers"][number]) =>
  !ok
    ? pill(`✕ ${layer}`, "bad")
    : verdict === "held" && layer === layers.at(-1)?.layer
      ? pill(`… ${layer}`, "warn")
      : pill(`✓ ${layer}`);

function show(decision: Decision): void {
  const { id, at, verdict, reason, gate, caller, entrance, capability, mode, lease, jobId, holdId, layers, model } =
    decision;
  sheet(`Decision ${id}`, [
    el("p", { class: "lead" }, reason),
    facts({
      Verdict: [pill(verdict, TONES[verdict]), verdict === "refused" && ` at the gate ${gate}`],
      Asked: `${capability}, to ${mode}`,
      By: `${caller}, through ${entrance}`,
      When: moment(at),
      Lease: lease && code(lease),
      Job: jobId && code(jobId),
      Hold: holdId && code(holdId),
      Irreversible: decision.isIrreversible && "Yes",
    }),
    table(
      { Layer: (layer) => layerPill(decision, layer), "Gates asked": ({ gates }) => gates.join(", ") },
      layers,
      "It was answered before it reached a layer.",
    ),
    model !== null && folded("The model that proposed it", json(model)),
  ]);
}

export default panel({
  id: "decisions",
  title: "Decisions",

  async load() {
    const verdict = filter === "all" ? undefined : filter;
    return { filter, ...(await call<Output<typeof decisionList>>("decision_list", { verdict, limit: 100 })) };
  },

  render: ({ filter: chosen, decisions }) => [
    choice(FILTERS, chosen, (value) => {
      filter = value;
    }),
    card(
      "The latest",
      table(
        {
          Verdict: ({ verdict }) => pill(verdict, TONES[verdict]),
          Act: ({ capability, mode, verdict, gate, reason }) => [
            mode === "act" ? capability : `${capability} (${mode})`,
            verdict !== "allowed" && aside(verdict === "held" ? reason : `${gate}: ${reason}`),
          ],
          Caller: ({ caller, at }) => [shortened(caller), aside(el("time", {}, moment(at)))],
          Layers: (decision) =>
            el(
              "div",
              { class: "layers" },
              decision.layers.map((layer) => layerPill(decision, layer)),
            ),
          "": (decision) => button("Details", () => show(decision), { kind: "link", key: decision.id }),
        },
        decisions.toReversed(),
        "There is none. Whatever the cell is asked to do leaves a decision here.",
      ),
    ),
  ],
});
