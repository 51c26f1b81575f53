import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";

/**
 * Keeps at most `most` connections. Room is made by closing the one that has longest waited on its client, where
 * `maxConnections` would turn the newcomer away, and so let silent connections shut everybody out.
 */
export function boundConnections(server: Server, most: number): void {
  /** Each with its latest response, the least recently used first. */
  const open = new Map<Socket, ServerResponse | undefined>();

  server.on("connection", (socket) => {
    open.set(socket, undefined);
    socket.once("close", () => open.delete(socket));
    if (open.size <= most) return;

    const [idlest = socket] = open.entries().find(([, response]) => !isBeingAnswered(response)) ?? [];
    open.delete(idlest);
    idlest.destroy();
  });

  server.on("request", ({ socket }: IncomingMessage, response) => {
    if (open.delete(socket)) open.set(socket, response);
  });
}

const isBeingAnswered = (response?: ServerResponse) => response?.req.complete === true && !response.writableEnded;
