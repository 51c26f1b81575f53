import { inlineJson } from "../../../core/formats/data-uri.ts";
import { stringify } from "../../../core/formats/json.ts";
import { grouped } from "../../terminal.ts";
import type { CheckResult } from "../checks.ts";
import type { Evidence, MinedTransaction, StepEvidence } from "../evidence.ts";
import { html } from "./html.ts";

export async function stepSection({ step, title, scenes, transactions, gas }: StepEvidence, evidence: Evidence) {
  const checks = evidence.checks.filter((check) => check.step === step);
  const records = Object.assign({}, ...scenes.map((scene) => scene.records));
  const rows = await Promise.all(transactions.map((transaction) => transactionRow(transaction, evidence.roles)));

  return html`<section class="step" id="${step}">
<h2><span>${step}</span> ${title}</h2>
${scenes.map((scene) => html`<p><strong>${scene.title}.</strong> ${scene.story}</p>`)}
<div class="checks">${checks.map(checkRow)}</div>
<details class="more"><summary>${transactions.length} transactions, ${grouped(gas)} gas</summary><table>
<tr><th>Calls</th><th>Signer</th><th class="number">Block</th><th class="number">Gas</th></tr>${rows}
</table></details>
${Object.keys(records).length > 0 && html`<details class="more"><summary>Ids and hashes</summary><pre>${stringify(records, 2)}</pre></details>`}
</section>`;
}

function checkRow({ id, name, pass, observed, expected, skipped, ercs }: CheckResult) {
  const state = pass === null ? "skipped" : pass ? "pass" : "fail";
  const detail =
    pass === null
      ? html`<p>Skipped, because ${skipped}.</p>`
      : html`<pre>Observed: ${stringify(observed, 2)}</pre>${!pass && html`<pre>Expected: ${stringify(expected, 2)}</pre>`}`;

  return html`<details class="check" data-check="${id}" ${pass === false && "open"}>
<summary><b class="${state}">${state}</b><code>${id}</code><span>${name}</span><small>${ercs.join(" ")}</small></summary>${detail}
</details>`;
}

async function transactionRow(
  { keys, signer, hash, block, gasUsed, success, documents }: MinedTransaction,
  roles: Evidence["roles"],
) {
  const role = Object.keys(roles).find((name) => roles[name] === signer);
  const texts = await Promise.all(
    documents.map((uri) =>
      inlineJson(uri).then(
        (json) => stringify(json, 2),
        () => uri,
      ),
    ),
  );

  return html`<tr>
<td><code>${keys.join(" + ")}</code> ${!success && html`<b class="fail">reverted</b>`}<small class="hash">${hash}</small>
${texts.map((text) => html`<details><summary>Document</summary><pre>${text}</pre></details>`)}</td>
<td>${role}</td><td class="number">${block}</td><td class="number">${grouped(gasUsed)}</td>
</tr>`;
}
