import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Capability, Mode } from "../../capability.ts";
import { type Answer, headingOf, type Refused, type Success } from "../../catalog/answer.ts";
import { builtSchema, listOf, object, operationSchema, text } from "../../catalog/answer-schemas.ts";
import { hasObjectOutput, type ObjectSchema, outputSchemaOf } from "./schemas.ts";

/** How one tool gives the catalog's answers, and the schema that they fit. */
export type Results = { schema: ObjectSchema; resultOf(answer: Answer): CallToolResult };

/** At these gates no question was put, so a refusal there is not the answer "no". */
const UNASKED = ["permission", "input", "unavailable"];

const structured = (content: unknown): CallToolResult => ({
  content: [{ type: "text", text: JSON.stringify(content) }],
  structuredContent: content,
});

export function describeRefusal({ gate, reason, decisionId, jobId, holdId }: Refused): string {
  const records = [
    decisionId && `decision ${decisionId}`,
    gate === "pending" && jobId && `job ${jobId}`,
    holdId && `hold ${holdId}`,
  ];
  const cited = records.filter(Boolean).join(", ");
  return `${headingOf(gate)}: ${reason}${cited && ` (${cited})`}`;
}

/** Text alone: a client checks an error's structured content too, and a misfit would hide the reason. */
const failure = (refused: Refused): CallToolResult => ({
  isError: true,
  content: [{ type: "text", text: describeRefusal(refused) }],
});

const shapedBy = (shape: (success: Success) => unknown) => (answer: Answer) =>
  answer.ok ? structured("output" in answer ? shape(answer) : answer) : failure(answer);

export function resultsOf(capability: Capability, mode?: Mode): Results {
  if (capability.action === "read") return ofRead(capability);
  if (capability.conclude === undefined) return ofQuestion(capability);

  const resultOf = shapedBy((success) => success);
  if (mode === "build") return { schema: outputSchemaOf(capability, () => builtSchema), resultOf };

  const decided = { ok: { const: true }, decisionId: text, jobId: text };
  const envelope = (output: object) =>
    mode === "act"
      ? object({ ...decided, operations: listOf(operationSchema), output }, { idempotent: { const: true } })
      : object({ ...decided, output });
  return { schema: outputSchemaOf(capability, envelope), resultOf };
}

function ofRead(capability: Capability): Results {
  const isObject = hasObjectOutput(capability);
  return {
    schema: outputSchemaOf(capability, (result) => (isObject ? result : object({ result }))),
    resultOf: shapedBy(({ output: result }) => (isObject ? result : { result })),
  };
}

/** A capability that only asks the gates. Their "no" is what the caller came to learn, so it is no error. */
function ofQuestion(capability: Capability): Results {
  const envelope = (result: object) =>
    object({ eligible: { type: "boolean" }, decisionId: text }, { jobId: text, result, gate: text, reason: text });
  const yes = shapedBy(({ decisionId, jobId, output }) => ({ eligible: true, decisionId, jobId, result: output }));
  return {
    schema: outputSchemaOf(capability, envelope),
    resultOf(answer) {
      if (answer.ok || UNASKED.includes(answer.gate)) return yes(answer);
      const { gate, reason, decisionId } = answer;
      return structured({ eligible: false, gate, reason, decisionId });
    },
  };
}
