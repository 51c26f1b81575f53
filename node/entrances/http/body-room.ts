import type { IncomingMessage } from "node:http";
import { Rejection } from "../../access/rejection.ts";

const ROOM_BYTES = 32 * 2 ** 20;

/**
 * Bounds the bytes of all bodies whose requests are not yet answered. Room is made by closing the oldest upload that is
 * still unfinished, so that stalled ones cannot shut out those that arrive whole.
 */
function createBodyRoom(mostBytes: number) {
  /** The oldest first. */
  const held = new Map<IncomingMessage, number>();
  let total = 0;

  function leave(incoming: IncomingMessage): void {
    total -= held.get(incoming) ?? 0;
    held.delete(incoming);
  }

  return {
    enter: (incoming: IncomingMessage): void => void held.set(incoming, 0),
    leave,

    /** Takes room for more of a body. Only the others' bytes count against it, so that any allowed size fits. */
    take(incoming: IncomingMessage, bytes: number): void {
      const own = held.get(incoming);
      const isFull = () => total - (own ?? 0) >= mostBytes;
      for (const [other, size] of held) {
        if (!isFull()) break;
        if (other === incoming || other.complete || size === 0) continue;
        leave(other);
        other.destroy();
      }
      if (own === undefined || isFull()) {
        const headers = { "retry-after": "1", connection: "close" };
        throw new Rejection(503, "The node holds too many large requests. Try again in 1 s.", headers);
      }
      held.set(incoming, own + bytes);
      total += bytes;
    },
  };
}

/** One for the process, whose memory every listener and cell shares. */
export const bodyRoom = createBodyRoom(ROOM_BYTES);
