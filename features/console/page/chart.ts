import { el, svg } from "./dom.ts";
import { aside } from "./parts.ts";

type Bar = { label: string; up: bigint; down: bigint };

const HEIGHT = 160;

/** What came in above a line and what went out below it, on one scale. */
export function barChart(bars: readonly Bar[], show: (value: bigint) => string): HTMLElement {
  const most = (side: "up" | "down") => bars.reduce((max, bar) => (bar[side] > max ? bar[side] : max), 0n);
  const range = Number(most("up") + most("down")) || 1;
  // However small an amount is beside the others, it shows.
  const heightOf = (value: bigint) => (value === 0n ? 0 : Math.max(1.5, (Number(value) / range) * HEIGHT));
  const line = heightOf(most("up"));

  const drawn = bars.map(({ label, up, down }, index) => {
    const place = { x: index + 0.18, width: 0.64 };
    return svg(
      "g",
      {},
      svg("title", {}, `${label}: ${show(up)} in, ${show(down)} out`),
      svg("rect", { ...place, class: "up", y: line - heightOf(up), height: heightOf(up) }),
      svg("rect", { ...place, class: "down", y: line, height: heightOf(down) }),
    );
  });

  const frame = { viewBox: `0 0 ${bars.length} ${HEIGHT + 2}`, preserveAspectRatio: "none", role: "img" };
  const axis = svg("line", { x1: 0, x2: bars.length, y1: line, y2: line });
  return el(
    "figure",
    {},
    aside(
      el("span", { class: "key up" }, `In, up to ${show(most("up"))}`),
      el("span", { class: "key down" }, `Out, up to ${show(most("down"))}`),
    ),
    svg("svg", { ...frame, "aria-label": "Money in and out over time. The table below has the figures." }, axis, drawn),
    el("figcaption", { class: "aside" }, el("span", {}, bars[0]?.label), el("span", {}, bars.at(-1)?.label)),
  );
}
