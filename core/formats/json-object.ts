import { z } from "zod";
import type { Json } from "./json.ts";

const MAX_JSON_DEPTH = 32;

function isPlainJson(value: unknown, depth: number): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value !== "object") return typeof value === "boolean" || Number.isFinite(value);
  return depth > 0 && Object.entries(value ?? {}).every((entry) => entry.every((part) => isPlainJson(part, depth - 1)));
}

/** A caller's own document, such as a skill's input. */
export const jsonObject = (maxBytes: number, maxDepth = MAX_JSON_DEPTH) =>
  z
    .record(z.string(), z.unknown())
    .refine((value) => isPlainJson(value, maxDepth), {
      error: `must be plain JSON with well-formed text, at most ${maxDepth} levels deep`,
      abort: true,
    })
    .refine(
      (value) => Buffer.byteLength(JSON.stringify(value)) <= maxBytes,
      `must be at most ${maxBytes} bytes of JSON`,
    ) as z.ZodType<Record<string, Json>>;
