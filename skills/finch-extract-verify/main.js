import { extractFields } from "./fields.js";
import { applyRule } from "./rules.js";

export default async function extractAndVerify(input, host) {
  if (typeof input?.document !== "string") throw new Error("`document` must be a file name or a data: URI");

  const text = await host.readInput(input.document);
  const list = JSON.parse(await host.readPackageFile("fields.json"));
  const fields = extractFields(text, list.fields);

  return {
    schema: "finch.extract-verify/1",
    skill: host.skill,
    documentDigest: await host.sha256({ text }),
    fields: Object.fromEntries(fields.map(({ name, value, evidence }) => [name, { value, evidence }])),
    rules: list.rules.map((rule) => ({ id: rule.id, ...applyRule(rule, fields) })),
  };
}
