import leven from "leven";
import { z } from "zod";
import { laterFormat } from "./version.ts";

type Issue = z.core.$ZodIssue;
type JsonSchema = z.core.JSONSchema.JSONSchema;

const MAX_ISSUES = 5;
const MAX_NAME = 64;

const KINDS: Record<string, string> = {
  string: "text in quotes",
  number: "a number without quotes",
  int: "a whole number",
  boolean: "true or false, without quotes",
  array: "a list in [ ]",
  object: "a block in { }",
  record: "a block in { }",
};

/** What a schema found wrong with a file, for its author: each field, and what it should be. Parse with `reportInput`. */
export function explainIssues(schema: z.ZodType, { issues }: z.ZodError): string {
  // Whatever else is wrong with a later release's file follows from that.
  const later = issues.map(laterFormatIn).find(Boolean);
  if (later) return `it ${later}`;

  // A misspelt name also makes the right one missing, so it is told first.
  const unknown = issues.flatMap((issue) =>
    issue.code === "unrecognized_keys" ? issue.keys.slice(0, MAX_ISSUES).map((key) => [...issue.path, key]) : [],
  );
  const others = issues.filter(({ code }) => code !== "unrecognized_keys");
  const told = [
    ...unknown.slice(0, MAX_ISSUES).map((path) => `${nameOf(path)} is unknown (${suggestion(schema, path)})`),
    ...others.slice(0, MAX_ISSUES).map((issue) => `${nameOf(issue.path)} ${faultOf(issue)}`),
  ].slice(0, MAX_ISSUES);
  const untold = unknown.length + others.length - told.length;
  return told.join("; ") + (untold > 0 ? `; and ${untold} more` : "");
}

function laterFormatIn(issue: Issue): string | undefined {
  if (issue.code === "invalid_value") return laterFormat(issue.input, ...issue.values);
  const isChoice = issue.code === "invalid_union" && "options" in issue;
  return isChoice ? laterFormat(Object(issue.input).schema, ...(issue.options ?? [])) : undefined;
}

const nameOf = (path: PropertyKey[]) => path.map((key) => String(key).slice(0, MAX_NAME)).join(".") || "its content";

function faultOf(issue: Issue): string {
  if (issue.input === undefined && issue.code !== "custom") return "is missing";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be ${issue.values.map((value) => JSON.stringify(value)).join(" or ")}`;
    case "too_small":
      if (issue.origin === "string" || issue.origin === "array") return "must not be empty";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters long" : ""}`;
    default:
      return issue.message;
  }
}

/** The nearest known name: of the same block if two are as near, or else of any, since a field is often misplaced. */
function suggestion(schema: z.ZodType, path: PropertyKey[]): string {
  const names = path.filter((key) => typeof key === "string");
  const typed = (names.pop() ?? "").slice(0, MAX_NAME).trim().toLowerCase();
  const block = names.join(".");

  const [nearest] = fieldsIn(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }))
    .map((field) => {
      const isSibling = field.slice(0, -1).join(".") === block;
      const distance = leven(typed, (field.at(-1) ?? "").toLowerCase());
      return { field, score: isSibling ? distance : 2 * distance + 0.5 };
    })
    .sort((a, b) => a.score - b.score);
  return `the nearest known field is ${nearest?.field.join(".")}`;
}

function fieldsIn({ properties = {}, items }: JsonSchema, above: string[] = []): string[][] {
  if (items) return fieldsIn(items as JsonSchema, above);
  return Object.entries(properties).flatMap(([name, field]) => [
    [...above, name],
    ...fieldsIn(field as JsonSchema, [...above, name]),
  ]);
}
