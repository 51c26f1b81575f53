import type { Lineage } from "../../../agent/memory/lineage.ts";
import { svg } from "../../console/page/dom.ts";

type Node = Lineage["nodes"][number];
type Box = Node & { x: number; y: number };

const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [200, 88, 44, 26];
const LINES = 3;

/** Where each kind stands: what was said on the left, what is believed in the middle, disputes on the right. */
const COLUMNS: Record<string, number> = { atom: 0, evidence: 0, claim: 1, decision: 1, contradiction: 2 };
const TONES: Record<string, string> = { active: "good", open: "bad", stale: "warn" };

const colourOf = ({ kind, status }: Node) => `var(--${(kind !== "atom" && TONES[status]) || "quiet"})`;

/** Oldest first, each level with the claim that it bears on where there is room. */
function laidOut({ nodes, edges }: Lineage): Map<string, Box> {
  const boxes = new Map<string, Box>();
  const oldestFirst = nodes.toSorted((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)));
  const heightOf = ({ id }: Node) => {
    const neighbours = edges.flatMap(({ from, to }) => (from === id ? to : to === id ? from : []));
    const heights = neighbours.flatMap((other) => boxes.get(other)?.y ?? []);
    return heights.reduce((sum, y) => sum + y, 0) / (heights.length || 1);
  };

  for (const column of [1, 0, 2]) {
    const wanted = oldestFirst
      .filter(({ kind }) => COLUMNS[kind] === column)
      .map((node) => ({ node, y: column === 1 ? 0 : heightOf(node) }));
    let free = 0;
    for (const { node, y } of wanted.sort((a, b) => a.y - b.y)) {
      boxes.set(node.id, { ...node, x: column * (WIDTH + GAP_X), y: Math.max(y, free) });
      free = Math.max(y, free) + HEIGHT + GAP_Y;
    }
  }
  return boxes;
}

function drawBox(box: Box, { edges }: Lineage): SVGElement {
  const { id, kind, status, text, x, y } = box;
  const lines = text.replace(/\s+/g, " ").match(/.{1,26}(?: |$)|.{1,26}/gu) ?? [];
  const shown = lines
    .slice(0, LINES)
    .map((line, row) => (row === LINES - 1 && lines.length > LINES ? `${line}…` : line));
  // What was said is named for the part that it plays: source, support, outcome.
  const part = COLUMNS[kind] === 0 ? edges.find(({ from }) => from === id)?.kind : kind;
  const heading = kind === "atom" ? `${part} ${id}` : `${part} ${id}, ${status}`;
  return svg(
    "g",
    { transform: `translate(${x} ${y})`, "font-size": 12 },
    svg("title", {}, text),
    svg("rect", { width: WIDTH, height: HEIGHT, rx: 8, fill: "var(--card)", stroke: colourOf(box) }),
    svg("text", { x: 10, y: 20, fill: colourOf(box), "font-size": 11, "font-weight": 600 }, heading),
    shown.map((line, row) => svg("text", { x: 10, y: 40 + row * 17, fill: "var(--ink)" }, line)),
  );
}

function drawEdge(from: Box, to: Box, { kind, reason }: Lineage["edges"][number]): SVGElement {
  const [x1, y1, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
  // Within a column it swings out to the side, clear of the boxes between.
  const d =
    from.x === to.x
      ? `M${x1} ${y1 + 24} c${GAP_X * 0.7} 0 ${GAP_X * 0.7} ${y2 - y1 - 48} 0 ${y2 - y1 - 48}`
      : `M${x1} ${y1} C${x1 + GAP_X / 2} ${y1} ${to.x - GAP_X / 2} ${y2} ${to.x} ${y2}`;
  const look = kind === "superseded" ? { stroke: "var(--warn)", "stroke-width": 2 } : { stroke: "var(--quiet)" };
  return svg("path", { d, fill: "none", "marker-end": "url(#arrow)", ...look }, svg("title", {}, reason ?? kind));
}

export function lineagePicture(lineage: Lineage): SVGElement {
  const boxes = laidOut(lineage);
  const arrows = lineage.edges.map((edge) => {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    return from && to && drawEdge(from, to, edge);
  });
  const head = { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 5, markerHeight: 5, orient: "auto" };
  const bottom = Math.max(...[...boxes.values()].map(({ y }) => y)) + HEIGHT;
  return svg(
    "svg",
    {
      viewBox: `-1 -1 ${3 * WIDTH + 2 * GAP_X + 2} ${bottom + 2}`,
      width: "100%",
      role: "img",
      "aria-label": "Lineage",
    },
    svg("marker", head, svg("path", { d: "M0 0L6 3L0 6z", fill: "context-stroke" })),
    arrows,
    [...boxes.values()].map((box) => drawBox(box, lineage)),
  );
}
