// The shapes of answer.ts in JSON Schema, for the entrances that publish them.

export const text = { type: "string" };

export const listOf = (items: object) => ({ type: "array", items });

export const object = (required: Record<string, object>, optional: Record<string, object> = {}) => ({
  type: "object" as const,
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

export const operationSchema = object({ operationId: text, status: text, txHash: { type: ["string", "null"] } });

export const builtSchema = object({
  ok: { const: true },
  as: text,
  calls: listOf(object({ to: text, value: text, data: text, label: text })),
  later: listOf(text),
  decisionId: text,
});
