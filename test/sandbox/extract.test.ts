import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256Text } from "../../core/formats/json.ts";
import { textOf } from "../../core/packages/files.ts";
import { reviseSkill } from "../../core/packages/skill.ts";
import { SAMPLE_FILING, SHIPPED_INPUTS_DIR } from "../../core/sandbox/shipped.ts";
import { assertFault, reportOf, shipped } from "./support.ts";

const FILING = readFileSync(join(SHIPPED_INPUTS_DIR, SAMPLE_FILING), "utf8");

describe("the skill finch-extract-verify", () => {
  let skill;
  before(async () => {
    skill = await shipped("finch-extract-verify");
  });

  const extract = (text, by = skill) => reportOf(by, { input: { document: `data:,${encodeURIComponent(text)}` } });
  const valuesOf = ({ fields }) => Object.fromEntries(Object.entries(fields).map(([name, { value }]) => [name, value]));
  const balance = async (assets, liabilities, equity) =>
    (await extract(`Total assets: ${assets}\nTotal liabilities: ${liabilities}\nTotal equity: ${equity}`)).rules[0];

  it("reports the sample filing's fields, with the line of each, and passes both rules", async () => {
    const found = (value, line, quote) => ({ value, evidence: [{ line, quote }] });
    const report = await reportOf(skill, {
      input: { document: SAMPLE_FILING },
      grants: { inputDir: SHIPPED_INPUTS_DIR },
    });

    assert.deepEqual(report, {
      schema: "finch.extract-verify/1",
      skill: { name: "finch-extract-verify", packageHash: skill.packageHash },
      documentDigest: sha256Text(FILING),
      fields: {
        issuer: found("Example Orchards Ltd", 3, "Issuer: Example Orchards Ltd"),
        documentDate: found("2026-03-14", 4, "Document date: 2026-03-14"),
        periodEnd: found("2025-12-31", 5, "Period end: 2025-12-31"),
        totalAssets: found("18420750.40", 9, "Total assets: 18,420,750.40"),
        totalLiabilities: found("11305200.15", 10, "Total liabilities: 11,305,200.15"),
        totalEquity: found("7115550.25", 11, "Total equity: 7,115,550.25"),
      },
      rules: [
        { id: "balance", verdict: "pass", note: "18420750.40 is within 1 of 11305200.15 + 7115550.25" },
        { id: "period", verdict: "pass", note: "2025-12-31 is not after 2026-03-14" },
      ],
    });
    assert.deepEqual(await extract(FILING), report);
  });

  it("finds the same values however the file was saved, and digests the bytes that it was given", async () => {
    const clean = valuesOf(await extract(FILING));
    for (const text of [
      `\ufeff${FILING.slice(FILING.indexOf("Issuer"))}`,
      FILING.replaceAll("\n", "\r\n"),
      FILING.replaceAll("\n", "\r"),
      FILING.replaceAll("Total ", "\tTOTAL\u00a0 ").replaceAll(":", " :  "),
      `${FILING}Total assets: 1\n`,
    ]) {
      const report = await extract(text);
      assert.deepEqual(valuesOf(report), clean);
      assert.equal(report.documentDigest, sha256Text(text));
    }
  });

  it("balances within 1, in exact decimals", async () => {
    assert.equal((await balance("1.3", "0.1", "0.2")).verdict, "pass");
    assert.equal((await balance("1.300000000000000001", "0.1", "0.2")).verdict, "fail");
    assert.equal((await balance("9,007,199,254,740,995", "9007199254740993", "0.5")).verdict, "fail");
    assert.equal((await balance("+100 USD", "1,00,000", "\u221299,901")).verdict, "pass");
    assert.equal((await balance("-0.5", "0.25", "0.26")).verdict, "fail");
  });

  it("does not guess at an amount in another notation, and names its line", async () => {
    for (const amount of ["1.250,50", "1,25", "1 250 000", "1'250", "1e6", "250-", "(250)", "$250", "n/a", ""]) {
      assert.deepEqual(
        await balance("0", amount, "0"),
        {
          id: "balance",
          verdict: "unknown",
          note: "totalLiabilities: line 2 should give an amount written as -1,234.50",
        },
        amount,
      );
    }
  });

  it("compares only dates that are in the calendar", async () => {
    const verdict = async (end) =>
      (await extract(`Document date: 2024-02-29T09:00\nPeriod end: ${end}`)).rules[1].verdict;
    assert.equal(await verdict("2024-02-29"), "pass");
    assert.equal(await verdict("2024-03-01"), "fail");
    for (const end of ["2023-02-29", "2023-13-01", "01/02/2024"]) assert.equal(await verdict(end), "unknown");
  });

  it("gives null for an absent field, and unknown for a rule that needs it", async () => {
    const { fields, rules } = await extract(FILING.replace("Total equity", "Equity"));
    assert.deepEqual(fields.totalEquity, { value: null, evidence: [] });
    assert.deepEqual(rules[0], {
      id: "balance",
      verdict: "unknown",
      note: 'totalEquity: no line begins with "Total equity:"',
    });
  });

  it("gives unknown for a rule that it does not understand", async () => {
    const list = JSON.parse(textOf(skill.files, "fields.json"));
    list.rules = [
      { id: "ratio", check: "totalEquity / totalAssets > 0.3" },
      { id: "mixed", check: "issuer <= documentDate" },
    ];
    const revised = reviseSkill(skill, { skillVersion: "1.1.0", files: { "fields.json": JSON.stringify(list) } });
    assert.deepEqual(
      (await extract(FILING, revised)).rules.map(({ verdict }) => verdict),
      ["unknown", "unknown"],
    );
  });

  it("asks for a document", () =>
    assertFault(reportOf(skill, { input: {} }), "failed", /`document` must be a file name/));
});
