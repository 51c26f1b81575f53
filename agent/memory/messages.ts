import { z } from "zod";
import { type Change, messageFields } from "./events.ts";
import { keyOf, type Model } from "./model.ts";

export const messageSchema = z.object({
  ...messageFields,
  place: z.int().describe("Its order in the conversation, which a replacement keeps."),
  createdAt: z.int(),
  updatedAt: z.int(),
});

export type Message = z.output<typeof messageSchema>;

export async function putMessage(model: Model, { type: _, ...message }: Change<"message">, at: number): Promise<void> {
  const { conversation, id } = message;
  const known = await model.load<Pick<Message, "place" | "createdAt">>(["message ids", conversation], id);
  const first = known ?? { place: model.nextSerial(), createdAt: at };
  model.save(["message ids", conversation], id, first);
  model.save(["messages", conversation], keyOf(first.place), { ...message, ...first, updatedAt: at } satisfies Message);
}
