import { el } from "../../console/page/dom.ts";
import { shortened } from "../../console/page/format.ts";
import { act, call, type Output } from "../../console/page/node.ts";
import { panel } from "../../console/page/panel.ts";
import { actions, aside, button, card, empty, folded, sheet, table, tell } from "../../console/page/parts.ts";
import type { memoryContradictions, memoryLineage, memorySpaces } from "../reads.ts";
import { lineagePicture } from "./lineage.ts";

type Open = Output<typeof memoryContradictions> & { space: string };
type Contradiction = Open["contradictions"][number];

const CLOSED = "The cell is learning all the same. To see it here, run: foga cell group_open --group memory";

async function showLineage(space: string, id: string): Promise<void> {
  const lineage = await call<Output<typeof memoryLineage>>("memory_lineage", { space, id });
  type Node = (typeof lineage.nodes)[number];
  const leadsOf = (node: Node) => lineage.edges.filter(({ from }) => from === node.id);
  const columns = {
    Record: ({ kind, id, status }: Node) => `${kind} ${id}, ${status}`,
    Says: ({ text }: Node) => text,
    "Leads to": (node: Node) =>
      leadsOf(node)
        .map(({ kind, to }) => `${to} (${kind})`)
        .join(", "),
  };
  sheet(`The lineage of ${id}`, [
    lineagePicture(lineage),
    aside("A thick arrow leads to what superseded a claim.", lineage.isCut && " Older records are left out."),
    folded("As a table", table(columns, lineage.nodes, "")),
  ]);
}

function side({ space, version }: Open, { id: contradiction, claims }: Contradiction, index: number) {
  const claim = claims[index];
  if (claim === undefined) return undefined;

  const { id, text, basis, reading } = claim;
  async function keep() {
    await act("memory_resolve", { space, basedOn: version, contradiction, keep: [id], reason: "Kept in the console." });
    tell(`${id} stands, and the other claim is superseded.`);
  }
  const key = `${space}/${contradiction}/${id}`;
  return [
    el("p", {}, text),
    aside(`${id}: ${basis}, ${reading}`),
    actions(
      button("Lineage", () => showLineage(space, id), { key: `${key}/lineage` }),
      button("Keep this", keep, { key }),
    ),
  ];
}

const cardOf = (open: Open) =>
  card(
    `Open contradictions in ${open.space}`,
    table<Contradiction>(
      {
        About: ({ subject, reason }) => [el("p", { title: subject }, shortened(subject)), aside(reason)],
        "One claim": (contradiction) => side(open, contradiction, 0),
        "The other": (contradiction) => side(open, contradiction, 1),
      },
      open.contradictions,
      "Nothing in this space is in dispute.",
    ),
  );

export default panel({
  id: "memory",
  title: "Memory",

  async load(): Promise<Open[] | null> {
    const { groups } = await call<{ groups: { name: string; isOpen: boolean }[] }>("group_list");
    if (!groups.some(({ name, isOpen }) => name === "memory" && isOpen)) return null;

    const { spaces } = await call<Output<typeof memorySpaces>>("memory_spaces");
    return Array.fromAsync(spaces, async ({ name: space }) => ({
      space,
      ...(await call<Output<typeof memoryContradictions>>("memory_contradictions", { space })),
    }));
  },

  render: (spaces) => spaces?.map(cardOf) ?? card("Memory's tools are closed", empty(CLOSED)),
});
