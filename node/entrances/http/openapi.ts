import { VERSION } from "../../../core/version.ts";
import { SIGNATURE_SCHEME } from "../../access/envelope.ts";
import { builtSchema, listOf, object, operationSchema, text } from "../../catalog/answer-schemas.ts";
import type { Offer } from "../../catalog/permission.ts";
import { wireSchemasOf } from "../../catalog/schemas.ts";
import type { CellConfig } from "../../config.ts";
import { publicBase } from "./sites.ts";

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const content = (schema: object) => ({ "application/json": { schema } });

const ANSWERS = {
  Operation: operationSchema,
  Built: builtSchema,
  Refusal: object(
    { ok: { const: false }, reason: text },
    {
      gate: text,
      decisionId: text,
      jobId: text,
      passing: { const: true, description: "Waiting can end this refusal" },
      gates: listOf(object({ gate: text, ok: { type: "boolean" }, reason: text })),
    },
  ),
};

const OF_A_JOB = { decisionId: text, jobId: text, operations: listOf(ref("Operation")), idempotent: { const: true } };

const REFUSED = {
  "4XX": { description: "Bad input, a bad credential, no permission, or a limit", content: content(ref("Refusal")) },
  503: {
    description: "The chain cannot be reached. The same request may be repeated",
    content: content(ref("Refusal")),
  },
};

/** The OpenAPI 3.1 document of what one caller is offered. */
export function openApiOf({ presence, runtime }: CellConfig, offers: Offer[]) {
  return {
    openapi: "3.1.0",
    info: { title: presence.name, description: presence.description, version: VERSION },
    servers: [{ url: publicBase(runtime.http) ?? "." }],
    security: [{}, { apiKey: [] }, { signature: [] }],
    paths: Object.fromEntries(offers.map((offer) => [`/api/${offer.capability.name}`, pathOf(offer)])),
    components: {
      schemas: Object.assign({}, ANSWERS, ...offers.map(schemasOf)),
      securitySchemes: {
        apiKey: { type: "http", scheme: "bearer" },
        signature: { type: "http", scheme: SIGNATURE_SCHEME },
      },
    },
  };
}

function pathOf({ capability, modes }: Offer) {
  const { name, title, description, action } = capability;
  const success = object({ ok: { const: true }, output: ref(`${name}.output`) }, action === "read" ? {} : OF_A_JOB);
  const answers = [success, ...(modes.includes("build") ? [ref("Built")] : []), ref("Refusal")];
  const answered = { description: "The result, or a gate's refusal", content: content({ oneOf: answers }) };
  const operation = { operationId: name, summary: title, description, responses: { 200: answered, ...REFUSED } };

  if (action === "read") {
    const { properties = {}, required = [] } = wireSchemasOf(capability).input;
    const parameters = Object.keys(properties).map((field) => ({
      name: field,
      in: "query",
      required: required.includes(field),
      schema: ref(`${name}.input/properties/${field}`),
    }));
    return { get: { ...operation, parameters } };
  }

  const mode = { name: "mode", in: "query", required: !modes.includes("act"), schema: { ...text, enum: modes } };
  const requestBody = { required: true, content: content(ref(`${name}.input`)) };
  return { post: { ...operation, parameters: [mode], requestBody } };
}

/** A schema's references to its own parts start from its root, and in the document they start from the document's. */
function schemasOf({ capability }: Offer) {
  const placed = Object.entries(wireSchemasOf(capability)).map(([side, schema]) => {
    const name = `${capability.name}.${side}`;
    return [name, JSON.parse(JSON.stringify(schema).replaceAll('"$ref":"#', `"$ref":"${ref(name).$ref}`))];
  });
  return Object.fromEntries(placed);
}
