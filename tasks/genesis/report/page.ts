import { readFile } from "node:fs/promises";
import { formatEther } from "viem";
import { max } from "../../../core/amounts.ts";
import { grouped } from "../../terminal.ts";
import type { Evidence } from "../evidence.ts";
import { Html, html } from "./html.ts";
import { stepSection } from "./step.ts";

/** The evidence as one page that needs no other file, host or script. */
export async function renderReport(evidence: Evidence): Promise<string> {
  const style = new Html(await readFile(new URL("style.css", import.meta.url), "utf8"));
  const steps = await Promise.all(evidence.steps.map((step) => stepSection(step, evidence)));

  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Genesis of ${evidence.worldId}</title>
<style>${style}</style>
</head>
<body>
${header(evidence)}
<main>
<div class="pair">${standards(evidence)}${gas(evidence)}</div>
${payments(evidence)}
${steps}
</main>
</body>
</html>
`.markup;
}

function header({ summary, worldId, chainId, ranAt, until, zk }: Evidence) {
  const { checks, passed, failed, skipped } = summary;
  const verdict =
    failed > 0
      ? `${failed} of ${checks} checks failed`
      : skipped > 0
        ? `${passed} checks passed, ${skipped} skipped`
        : `All ${checks} checks passed`;
  return html`<header>
<p class="kicker">FOGA genesis, T0 to ${until}</p>
<h1 class="${failed > 0 ? "fail" : "pass"}">${verdict}</h1>
<p>Three agents, A, B and C, are born on a new world. They earn, organize, dispute, are stopped and measured, and A hands
over to a successor. W deployed the world and pays for work, G is the guardian, E a stranger, and J1 to J3 are judges.</p>
<dl>
<div><dt>World</dt><dd>${worldId}</dd></div>
<div><dt>Chain</dt><dd>${chainId}</dd></div>
<div><dt>Run at</dt><dd>${ranAt.replace("T", " ").slice(0, 19)} UTC</dd></div>
<div><dt>Transactions</dt><dd>${summary.transactions}</dd></div>
<div><dt>Proofs</dt><dd>${zk === "skip" ? "skipped" : "Groth16, verified on chain"}</dd></div>
</dl>
</header>`;
}

function standards(evidence: Evidence) {
  const rows = evidence.standards.map(
    ({ erc, job, verdict, passed, checks }) => html`<tr>
<td>ERC-${erc}</td><td>${job}</td><td class="${verdict.toLowerCase()}">${verdict}</td><td class="number">${passed} of ${checks}</td>
</tr>`,
  );
  return html`<section id="standards"><h2>Verdict by standard</h2><table>
<tr><th>Standard</th><th>Job</th><th>Verdict</th><th class="number">Checks passed</th></tr>${rows}
</table></section>`;
}

function gas({ steps, summary }: Evidence) {
  const most = max(1n, ...steps.map((step) => step.gas));
  const rows = steps.map(
    ({ step, title, gas }) => html`<tr>
<td><a href="#${step}">${step} ${title}</a></td>
<td class="bar"><span style="width: ${(gas * 100n) / most}%"></span></td><td class="number">${grouped(gas)}</td>
</tr>`,
  );
  return html`<section id="gas"><h2>Gas by step</h2><table>
<tr><th>Step</th><th></th><th class="number">Gas</th></tr>${rows}
<tr class="total"><td>All</td><td></td><td class="number">${grouped(summary.gas)}</td></tr>
</table></section>`;
}

function payments({ steps }: Evidence) {
  const rows = steps.flatMap(({ step, scenes }) =>
    scenes
      .flatMap((scene) => scene.payments)
      .map(
        ({ from, to, wei, reason }) => html`<tr>
<td><a href="#${step}">${step}</a></td><td>${from}</td><td>${to}</td><td class="number">${formatEther(wei)}</td><td>${reason}</td>
</tr>`,
      ),
  );
  return (
    rows.length > 0 &&
    html`<section id="payments"><h2>Who paid whom</h2><table>
<tr><th>Step</th><th>From</th><th>To</th><th class="number">ETH</th><th>For</th></tr>${rows}
</table></section>`
  );
}
