import type { Part } from "@a2a-js/sdk";

/** What the parts of one kind hold, in their order. */
export const valuesIn = (parts: Part[], kind: "text" | "data") =>
  parts.flatMap(({ content }) => (content?.$case === kind ? [content.value] : []));
