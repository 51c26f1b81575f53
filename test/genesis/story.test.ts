import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { renderReport } from "../../tasks/genesis/report/page.ts";
import { browserPath, launchBrowser } from "../support/browser.ts";
import { scratchProject } from "../support/project.ts";

/** How many checks each step has. T1 makes its first eight once for each of three cells. */
const CHECKS = { T0: 8, T1: 13, T2: 9, T3: 25, T4: 13, T5: 18, T6: 23, T7: 16, T8: 7, T9: 18 };

/** Where no contract is named, it is one that the story deploys: an adapter or an account. */
const REFUSALS = {
  "T1-C11": "KYA_NullifierUsed in KYARegistry",
  "T1-C12": "KYA_SubjectMismatch in KYARegistry",
  "T1-C13": "EpochOutOfWindow",
  "T3-C7": "TaskVerificationFailed in TaskToken",
  "T3-C13": "TaskCompletionsExhausted in TaskToken",
  "T3-C14": "TaskCompletionsExhausted in TaskToken",
  "T3-C19": "KYA_NullifierUsed in KYARegistry",
  "T3-C20": "KYA_SubjectMismatch in KYARegistry",
  "T3-C21": "AdapterWrongLength",
  "T3-C23": "PredicateNotSatisfied",
  "T3-C24": "KYA_VerifierRejected in KYARegistry",
  "T3-C25": "EpochOutOfWindow",
  "T4-C10": "SAI_Ineligible in SwarmRegistry",
  "T5-C3": "SwarmAccount_NotRepresentative",
  "T5-C4": "ACDFRoundMismatch in ACDFRegistry",
  "T5-C5": "ACDFNotMember in ACDFRegistry",
  "T5-C6": "ACDFTenderNotFinal",
  "T5-C10": "ACDFTenderAlreadyEnacted",
  "T5-C11": "ACDFNotMember in ACDFRegistry",
  "T5-C15": "ACDFTenderNoDecision",
  "T6-C6": "ADRF_NoStanding in ADRFDisputeRegistry",
  "T6-C7": "ADRF_NotAccountable in ADRFDisputeRegistry",
  "T6-C9": "ADRF_Duplicate in ADRFDisputeRegistry",
  "T6-C13": "ADRF_DecisiveUnresolved in ADRFDisputeRegistry",
  "T6-C15": "ADRF_WindowOpen in ADRFDisputeRegistry",
  "T6-C19": "Escrow_NotEnactable in ADRFServiceEscrow",
  "T7-C1": "NotAuthorized in ASFBindingRegistry",
  "T7-C3": "BindingNotSatisfied",
  "T7-C4": "BindingNotSatisfied",
  "T7-C9": "BindingNotSatisfied",
  "T7-C10": "NotAuthorized in ASFBindingRegistry",
  "T7-C14": "AnchorNotActive",
  "T7-C15": "TaskCompletionsExhausted in TaskToken",
  "T9-C1": "BindingsNotPresented",
  "T9-C3": "NotAgentOfAnchor in AIDRegistry",
  "T9-C7": "NotOperatorOrOwner",
  "T9-C9": "AIDRetired in AIDRegistry",
  "T9-C17": "AnchorNotActive",
};

describe("the genesis, from nothing to a verdict in one command (GEN-11)", function () {
  this.timeout(600_000);
  let project, evidence;
  before(async () => {
    project = await scratchProject();
    evidence = await project.json(["genesis"]);
  });

  const transactions = () => evidence.steps.flatMap((step) => step.transactions);

  it("passes all 166 checks, each recorded with its step, name, verdict and what was seen (GEN-1)", () => {
    const expected = Object.entries(CHECKS).flatMap(([step, count]) =>
      Array.from({ length: count }, (_, index) =>
        Array(step === "T1" && index < 8 ? 3 : 1).fill(`${step}-C${index + 1}`),
      ),
    );
    assert.deepEqual(evidence.checks.map(({ id }) => id).sort(), expected.flat().sort());
    for (const { id, step, name, pass, detail, observed } of evidence.checks) {
      assert.ok(pass === true && id.startsWith(step) && name && detail && observed !== undefined, `${id}: ${detail}`);
    }
    assert.deepEqual(
      [evidence.summary.passed, evidence.standards.filter(({ verdict }) => verdict === "Pass").length],
      [166, 11],
    );
  });

  it("stops each negative check with the error that it names, raised by the contract under test (GEN-2, FF-31)", () => {
    const names = new Map(
      Object.values(evidence.world.contracts).map(({ address, contract }) => [address.toLowerCase(), contract]),
    );
    const refusals = evidence.checks.filter(({ observed }) => observed?.raisedBy);
    const seen = refusals.map(({ id, observed }) => [
      id,
      [observed.error, names.get(observed.raisedBy)].filter(Boolean).join(" in "),
    ]);
    assert.deepEqual(Object.fromEntries(seen), REFUSALS);
  });

  it("gives its operations stable keys (GEN-4)", () => {
    const keys = transactions().flatMap(({ keys }) => keys);
    for (const key of ["T3.B.mint", "T3.A.submit", "T3.A.settle", "T5.swarm.submit", "T6.C.call1.file"]) {
      assert.ok(keys.includes(key), key);
    }
  });

  it("names a real operation or wait wherever a check says what ends its state (GEN-7)", () => {
    const keys = [
      ...transactions().flatMap(({ keys }) => keys),
      ...Object.keys(evidence.facts).map((name) => name.replace("begun ", "")),
    ];
    const dangling = evidence.checks.filter(
      ({ until }) => until && !keys.some((key) => `${key}.`.startsWith(`${until}.`)),
    );
    assert.deepEqual(
      dangling.map(({ id, until }) => `${id} ${until}`),
      [],
    );
  });

  it("writes the same evidence to a file, and keeps no store or address book of a chain that is gone", () => {
    assert.deepEqual(project.read(".foga/default/genesis.json"), evidence);
    for (const path of [".foga/default/genesis.sqlite", "deployments"])
      assert.equal(existsSync(join(project.root, path)), false);
  });

  it("records the proofs' checks as skipped, never as passed, under --zk skip (ZK-7, GEN-1)", async () => {
    const { checks, summary } = await project.json([
      "genesis",
      "--until",
      "T3",
      "--zk",
      "skip",
      "--out",
      "skipped.json",
    ]);
    const skipped = checks.filter(({ pass }) => pass === null);

    const range = (step, first, last) =>
      Array.from({ length: last - first + 1 }, (_, index) => `${step}-C${first + index}`);
    assert.deepEqual(skipped.map(({ id }) => id).sort(), [...range("T1", 9, 13), ...range("T3", 15, 25)].sort());
    assert.ok(skipped.every((check) => check.skipped));
    assert.deepEqual([summary.passed, summary.skipped], [55, 16]);
  });

  describe("its report", () => {
    if (browserPath === undefined) return void it("skipped, because there is no Chromium on PATH");

    let browser, page;
    before(async () => {
      browser = await launchBrowser();
      page = await browser.newPage({ viewport: { width: 390, height: 800 } });
    });
    after(() => browser.close());

    it("tells each step, payment and check, fits a phone, and loads nothing else", async () => {
      const requests = [];
      page.on("request", (request) => requests.push(request.url()));
      await page.goto(pathToFileURL(join(project.root, ".foga/default/genesis.html")).href);

      assert.equal(await page.textContent("h1"), "All 166 checks passed");
      assert.deepEqual([await page.locator(".step").count(), await page.locator(".check .pass").count()], [10, 166]);
      assert.match(await page.locator("#payments").innerText(), /T3\s+B\s+A\s+0\.001/);
      assert.match(
        await page.locator("#gas").innerText(),
        new RegExp(Number(evidence.summary.gas).toLocaleString("en-US")),
      );
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      assert.equal(requests.length, 1);
    });

    it("shows a failed check open, and text from the chain as text", async () => {
      const hostile = '</pre><img src="x" onerror="document.title = 1">';
      const check = { ...evidence.checks[0], pass: false, observed: hostile };
      const steps = evidence.steps.map((step) => ({ ...step, gas: BigInt(step.gas) }));
      await page.setContent(await renderReport({ ...evidence, steps, worldId: hostile, checks: [check] }));

      assert.equal(await page.locator("img").count(), 0);
      assert.ok((await page.locator(".check pre").first().innerText()).includes(JSON.stringify(hostile)));
    });
  });
});
