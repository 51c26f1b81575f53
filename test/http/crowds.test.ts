import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { boundConnections } from "../../node/entrances/http/connections.ts";
import { outcome, startServed } from "./served.ts";

const MAX_BODY = 256 * 1024;
const BODIES_THAT_FIT = 128;

describe("the HTTP entrance in a crowd", () => {
  const sockets = [];
  afterEach(() => {
    for (const socket of sockets.splice(0)) socket.destroy();
  });

  function dial(port) {
    const socket = connect(port, "127.0.0.1").on("error", () => {});
    sockets.push(socket);
    return socket;
  }
  const closing = (socket) => new Promise((resolve) => socket.resume().once("close", resolve));

  describe("its connections", () => {
    let server;
    beforeEach(async () => {
      server = createServer();
      boundConnections(server, 2);
      await once(server.listen(0, "127.0.0.1"), "listening");
    });
    afterEach(() => server.close());

    async function join() {
      const socket = dial(server.address().port);
      await once(server, "connection");
      return socket;
    }
    async function askOn(socket) {
      socket.write("GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
      const [, response] = await once(server, "request");
      return () => response.end("served") && text(socket);
    }

    it("closes a silent one to admit a newcomer, and spares an older one that is being answered", async () => {
      const answerOldest = await askOn(await join());
      const silentClosed = closing(await join());
      const answerNewcomer = await askOn(await join());

      await silentClosed;
      assert.match(await answerOldest(), /served$/);
      assert.match(await answerNewcomer(), /served$/);
    });

    it("turns the newcomer away when every other is being answered", async () => {
      const answers = [await askOn(await join()), await askOn(await join())];
      await closing(await join());
      for (const answer of answers) assert.match(await answer(), /served$/);
    });
  });

  describe("its bodies", () => {
    let node;
    before(async () => {
      node = await startServed();
    });
    after(() => node.close());

    const body = JSON.stringify({ anything: "x".repeat(MAX_BODY - '{"anything":""}'.length) });

    it("closes stalled uploads to make room, and serves a whole one meanwhile", async () => {
      const head = `POST /api/echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${MAX_BODY}\r\n\r\n`;
      const stalled = Array.from({ length: BODIES_THAT_FIT + 10 }, () => dial(Number(new URL(node.server.url).port)));
      for (const socket of stalled) socket.write(head + body.slice(1));

      await Promise.any(stalled.map(closing));
      assert.equal((await node.send("/api/echo", { body })).status, 200);
      assert.ok(stalled.some((socket) => !socket.closed));
    });

    it("refuses another while the room is full of whole ones, and frees it with their answers", async () => {
      const { promise: released, resolve: release } = Promise.withResolvers();
      const waiting = [];
      while (waiting.length < BODIES_THAT_FIT) {
        await new Promise((arrived) => {
          node.hooks.read = () => {
            arrived();
            return released;
          };
          waiting.push(node.send("/api/echo", { body }));
        });
      }
      node.hooks.read = undefined;

      const refused = await node.send("/api/echo", { body: {} });
      release();
      assert.deepEqual(outcome(refused), [503, "The node holds too many large requests. Try again in 1 s."]);
      for (const { status } of await Promise.all(waiting)) assert.equal(status, 200);
      assert.equal((await node.send("/api/echo", { body })).status, 200);
    });
  });
});
