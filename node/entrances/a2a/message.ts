import { Message, type Part } from "@a2a-js/sdk";
import { ContentTypeNotSupportedError, RequestMalformedError } from "@a2a-js/sdk/errors";
import { z } from "zod";
import { valuesIn } from "../../../core/a2a/parts.ts";
import { describeIssues } from "../../fields.ts";

/** A message is stored with its task, and anyone may send one. A tender's task is on the chain, not in here. */
const MAX_MESSAGE_BYTES = 32_768;
const MEDIA_TYPE = /^(text\/plain|application\/json)?\s*(;|$)/i;

// Clients whose data parts are protobuf structs send small ids as numbers.
const tokenId = z.union(
  [
    z
      .string()
      .trim()
      .regex(/^\d{1,78}$/),
    z.int().nonnegative().transform(String),
  ],
  {
    error: "must be a whole number, as text",
  },
);

const naming = z.object({ messageId: z.string().min(1, "is required"), taskId: z.string(), contextId: z.string() });

const data = z.object({
  foga: z.strictObject({
    mode: z.enum(["quote", "tender"]).optional(),
    skill: z.string().optional(),
    input: z.json().optional(),
    tokenId: tokenId.optional(),
  }),
});

/** What a message asks for. Text that is just a number can answer a task that waits for its `tokenId`. */
export type Wish = z.output<typeof data>["foga"] & { mode: "quote" | "tender" };

/** What a schema makes of a caller's value, or the protocol's error for invalid parameters. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (error) throw new RequestMalformedError(describeIssues(error));
  return data;
}

export function readMessage(message: Message | undefined) {
  if (message === undefined) throw new RequestMalformedError("The request needs a message.");
  const ids = checked(naming, message);
  const { parts } = message;
  if (parts.length === 0) throw new RequestMalformedError("The message needs at least one part.");
  parts.forEach(assertReadable);

  const stored = Message.toJSON(message) as { messageId: string };
  if (Buffer.byteLength(JSON.stringify(stored)) > MAX_MESSAGE_BYTES) {
    throw new RequestMalformedError(`A message may have ${MAX_MESSAGE_BYTES} bytes at most.`);
  }
  return { ...ids, stored, wish: wishIn(parts) };
}

function assertReadable({ content, mediaType }: Part): void {
  if (content === undefined || (content.$case === "text" && typeof content.value !== "string")) {
    throw new RequestMalformedError("A part has neither text nor data.");
  }
  if (["text", "data"].includes(content.$case) && MEDIA_TYPE.test(mediaType)) return;
  throw new ContentTypeNotSupportedError("This cell reads text/plain and application/json parts, and no files.");
}

function wishIn(parts: Part[]): Wish {
  const [text] = valuesIn(parts, "text");
  const ours = valuesIn(parts, "data").find((value) => value?.foga !== undefined);
  if (ours === undefined && text !== undefined) return { mode: "quote", tokenId: tokenId.safeParse(text).data };

  const { foga } = checked(data, ours ?? {});
  return { ...foga, mode: foga.mode ?? "quote" };
}
