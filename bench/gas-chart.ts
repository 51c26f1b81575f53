import { writeFile } from "node:fs/promises";
import { BOUNDS, type Cost, committedCost, type GasId } from "./gas-figures.ts";

const CHART = new URL("../docs/images/gas.svg", import.meta.url);
const SHOWN: GasId[] = ["G1", "G2", "G3", "G4", "G5", "G6"];

const WIDTH = 700;
const BARS = { left: 186, full: 380, height: 14, top: 62, pitch: 46 };

// A page's theme need not be the system's, which is all that an image can ask about. So it brings its own background.
const STYLE = `
    svg { --paper: #fff; --ink: #1f2328; --soft: #59636e; --theirs: #afb8c1; --ours: #0969da }
    @media (prefers-color-scheme: dark) {
      svg { --paper: #0d1117; --ink: #f0f6fc; --soft: #9198a1; --theirs: #59636e; --ours: #4493f8 }
    }
    text { font: 13px system-ui, sans-serif; fill: var(--ink); dominant-baseline: central }
    .strong { font-weight: 600 }
    .soft { fill: var(--soft) }
    .paper { fill: var(--paper) }
    .theirs { fill: var(--theirs) }
    .ours { fill: var(--ours) }`;

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

const inWords = ({ gas, transactions }: Cost) =>
  compact.format(gas).replace("M", " M").replace("K", " k") + (transactions ? ` in ${transactions}` : "");

/** A bar whose middle is at `y`, with words after it. */
function bar(side: "theirs" | "ours", x: number, y: number, width: number, words: string): string[] {
  return [
    `<rect class="${side}" x="${x}" y="${y - BARS.height / 2}" width="${width}" height="${BARS.height}" rx="2"/>`,
    `<text class="${side === "ours" ? "strong" : "soft"}" x="${x + width + 8}" y="${y}">${words}</text>`,
  ];
}

function pair(id: GasId, index: number): string[] {
  const { work, original } = BOUNDS[id];
  const ours = committedCost(id);
  const share = ours.gas / original.gas;
  const y = BARS.top + index * BARS.pitch;
  return [
    `<text x="${BARS.left - 12}" y="${y + 8}" text-anchor="end">${work}</text>`,
    ...bar("theirs", BARS.left, y, BARS.full, inWords(original)),
    ...bar("ours", BARS.left, y + 17, Math.round(BARS.full * share), `${inWords(ours)} (${Math.round(share * 100)}%)`),
  ];
}

/** Draws the committed figures, each as a share of the original's. */
export function drawGasChart(): Promise<void> {
  const height = BARS.top + SHOWN.length * BARS.pitch - 6;
  const parts = [
    "<title>Gas and transactions, against the original FOGA</title>",
    `<style>${STYLE}\n  </style>`,
    `<rect class="paper" width="${WIDTH}" height="${height}" rx="8"/>`,
    `<text class="strong" x="${BARS.left - 12}" y="26" text-anchor="end">Gas and transactions</text>`,
    ...bar("theirs", BARS.left, 26, BARS.height, "the original FOGA"),
    ...bar("ours", BARS.left + 160, 26, BARS.height, "this one"),
    ...SHOWN.flatMap(pair),
  ];
  const size = `width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}"`;
  return writeFile(
    CHART,
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} role="img">\n  ${parts.join("\n  ")}\n</svg>\n`,
  );
}
