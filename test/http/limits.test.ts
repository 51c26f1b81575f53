import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { MAX_NESTING } from "../../node/entrances/http/body.ts";
import { clientOf, createBuckets, proxiesAt } from "../../node/entrances/http/rate.ts";
import { serveHttp } from "../../node/entrances/http/server.ts";
import { allowsHost } from "../../node/entrances/http/sites.ts";
import { outcome, startServed } from "./served.ts";

const MAX_BODY = 256 * 1024;

describe("the HTTP entrance's limits", () => {
  let node;
  before(async () => {
    node = await startServed();
  });
  beforeEach(() => node.restart());
  after(() => node.close());

  const statusWith = async (headers, path = "/api/echo") => (await node.send(path, { headers })).status;
  const socket = () => connect(Number(new URL(node.server.url).port), "127.0.0.1");

  it("listens on loopback unless told otherwise (ENT-4)", async () => {
    assert.equal(node.test.cell.config.runtime.http.listen, "127.0.0.1:8787");
    await node.restart({ listen: " 0 " });
    assert.match(node.server.url, /^http:\/\/127\.0\.0\.1:\d+$/);
  });

  it("says why it cannot listen", async () => {
    const { host } = new URL(node.server.url);
    const serve = (listen) => serveHttp(node.test.catalog, { listen });
    await assert.rejects(serve(host), { message: `Cannot listen on ${host} (something else is listening there).` });
    for (const listen of ["localhost", "127.0.0.1:70000", "http://127.0.0.1:1"]) {
      await assert.rejects(serve(listen), { message: `"${listen}" is not an address to listen on.` });
    }
  });

  it("answers only to a local Host, an allowed one or its public one (ENT-4)", async () => {
    await node.restart({ http: { allowedHosts: [" Cell.Example:443 "], publicUrl: "https://public.example/" } });
    for (const host of [
      "localhost:1",
      "127.0.0.1",
      "[::1]:8787",
      "cell.example",
      "CELL.example:80",
      "public.example",
    ]) {
      assert.equal(await statusWith({ host }), 200, host);
    }
    for (const host of ["other.example", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.1"]) {
      for (const path of ["/healthz", "/api/echo", "/mcp"]) {
        assert.deepEqual(outcome(await node.send(path, { headers: { host } })), [
          403,
          "This Host is not local, nor in runtime.http.allowedHosts.",
        ]);
      }
    }
  });

  it("beyond loopback, also answers to an IP address, and still to no strange name (ENT-4)", () => {
    const hosts = ["192.0.2.1:8787", "[2001:db8::1]", "other.example", ""];
    assert.deepEqual(hosts.map(allowsHost({ allowedHosts: [] }, true)), [true, true, false, false]);
  });

  it("takes only a local or an allowed Origin (ENT-5)", async () => {
    await node.restart({ http: { allowedOrigins: ["https://App.Example/"] } });
    for (const origin of ["http://localhost:3000", "https://app.example"]) {
      assert.equal(await statusWith({ origin }), 200, origin);
    }
    for (const origin of ["https://other.example", "http://app.example", "https://app.example:8443", "null", ""]) {
      assert.deepEqual(outcome(await node.send("/api/echo", { headers: { origin } })), [
        403,
        "This Origin is not local, nor in runtime.http.allowedOrigins.",
      ]);
    }
  });

  it("sends no CORS header and no cookie, and lets nothing be cached (ENT-5)", async () => {
    const headers = { origin: "http://localhost:3000", "access-control-request-method": "POST" };
    for (const [method, path] of [
      ["GET", "/healthz"],
      ["GET", "/nowhere"],
      ["POST", "/mcp"],
      ["POST", "/api/deed"],
      ["OPTIONS", "/api/deed"],
    ]) {
      const answer = await node.send(path, { method, headers });
      assert.equal(answer.headers["cache-control"], "no-store", path);
      assert.deepEqual(
        Object.keys(answer.headers).filter((name) => /^access-control|cookie/.test(name)),
        [],
      );
    }
  });

  it("takes a body of 256 KiB and not a byte more, declared or streamed, at every entrance (ENT-6)", async () => {
    const ofSize = (size) => `{"word":"${"a".repeat(size - 11)}"}`;
    for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
      for (const path of ["/api/echo", "/mcp", "/a2a"]) {
        assert.equal((await node.send(path, { headers, body: ofSize(MAX_BODY) })).status, 200);
        assert.deepEqual(outcome(await node.send(path, { headers, body: ofSize(MAX_BODY + 1) })), [
          413,
          "The body is over 262144 bytes.",
        ]);
      }
    }
  });

  it("refuses a declared oversized body without waiting for it (ENT-6)", async () => {
    const client = socket();
    client.write("POST /api/echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000000000\r\n\r\n");
    assert.match(await text(client), /^HTTP\/1.1 413 /);
  });

  it("refuses JSON that nests too deep", async () => {
    const nested = (levels) => `{"anything":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`;
    assert.equal((await node.send("/api/echo", { body: nested(MAX_NESTING) })).status, 200);
    for (const body of [nested(MAX_NESTING + 1), nested(100_000)]) {
      for (const path of ["/api/echo", "/mcp"]) {
        assert.deepEqual(outcome(await node.send(path, { body })), [400, "The body nests more than 64 levels deep."]);
      }
    }
  });

  it("gives each address 60 requests a minute, and believes a local proxy's last entry (ENT-6)", async () => {
    await node.restart({ http: { rateLimitPerMinute: undefined } });
    assert.equal(node.test.cell.config.runtime.http.rateLimitPerMinute, 60);

    await node.restart({ http: { rateLimitPerMinute: 2 } });
    const from = (chain) => node.send("/healthz", { headers: { "x-forwarded-for": chain } });
    assert.equal((await from("192.0.2.1")).status, 200);
    assert.equal((await from("198.51.100.1, 192.0.2.1")).status, 200);
    const refused = await from("198.51.100.2, 192.0.2.1");
    assert.equal(refused.status, 429);
    assert.ok(refused.headers["retry-after"] > 0 && refused.headers["retry-after"] <= 30);
    assert.equal((await from("192.0.2.2")).status, 200);
  });

  it("logs one of a client's refusals for its rate, and not the flood", async () => {
    await node.restart({ http: { rateLimitPerMinute: 1 } });
    for (const client of ["192.0.2.7", "192.0.2.8"]) {
      for (let sent = 0; sent < 5; sent++) await node.send("/healthz", { headers: { "x-forwarded-for": client } });
      const logged = node.lines.filter((line) => line.client === client).map(({ status }) => status);
      assert.deepEqual(logged, [200, 429]);
    }
  });

  it("believes X-Forwarded-For only from loopback, and counts an IPv6 /64 as one address (ENT-6)", () => {
    assert.equal(clientOf("203.0.113.9", "192.0.2.1"), "203.0.113.9");
    assert.equal(clientOf("::ffff:203.0.113.9", "192.0.2.1"), "203.0.113.9");
    assert.equal(clientOf("::1", "192.0.2.1"), "192.0.2.1");
    assert.equal(clientOf("127.0.0.1", "not an address"), "127.0.0.1");
    assert.equal(clientOf("2001:DB8::1"), clientOf("2001:db8:0:0:ffff::2"));
    assert.notEqual(clientOf("2001:db8::1"), clientOf("2001:db8:0:1::1"));
  });

  it("believes the proxies that it is told to trust, each only in the entry that it added", () => {
    const proxies = proxiesAt(["10.0.0.0/8", "2001:db8::7"]);
    assert.equal(clientOf("::ffff:10.1.2.3", "198.51.100.1, 192.0.2.1", proxies), "192.0.2.1");
    assert.equal(clientOf("2001:db8::7", "10.9.9.9, 192.0.2.1, 10.0.0.5", proxies), "192.0.2.1");
    assert.equal(clientOf("203.0.113.9", "192.0.2.1, 10.0.0.5", proxies), "203.0.113.9");
    assert.equal(clientOf("", "192.0.2.1", proxies), "");
  });

  it("refills a bucket evenly, and never past full (ENT-6)", () => {
    const buckets = createBuckets(60);
    const served = (now) => Array.from({ length: 200 }, () => buckets.take("a", now)).filter((wait) => !wait).length;
    assert.deepEqual([0, 999, 1000, 11_000, 3_600_000].map(served), [60, 0, 1, 10, 60]);
  });

  it("remembers a bounded number of clients, and the busy ones first", () => {
    const buckets = createBuckets(1, 10);
    for (const client of ["busy", "quiet"]) buckets.take(client, 0);
    for (let other = 0; other < 100; other++) {
      buckets.take(`other ${other}`, 0);
      assert.equal(buckets.take("busy", 0), 60);
    }
    assert.equal(buckets.take("quiet", 0), 0);
  });

  it("drops a client that is slow with its headers or its body, and logs no bug (ENT-6)", async () => {
    await node.restart({ timeouts: { headersMs: 60, requestMs: 150 } });
    const [slowHeaders, slowBody] = [socket(), socket()];
    slowHeaders.write("GET /healthz HTTP/1.1\r\nHost: localhost\r\n");
    slowBody.write("POST /api/echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10\r\n\r\n{");

    assert.match(await text(slowHeaders), /^HTTP\/1.1 408 /);
    assert.match(String(await once(slowBody, "data")), /^HTTP\/1.1 (408|503) /);
    slowBody.destroy();
    await node.server.close();
    assert.deepEqual(
      node.lines.filter(({ err }) => err),
      [],
    );
  });

  it("gives up on an answer that takes too long (ENT-6)", async () => {
    await node.restart({ timeouts: { headersMs: 100, requestMs: 200 } });
    node.hooks.read = () => new Promise(() => {});
    const { status, body } = await node.send("/api/echo");
    node.hooks.read = undefined;
    assert.equal(status, 503);
    assert.match(body.reason, /^The answer took too long/);
  });

  it("lets an open request finish when it closes", async () => {
    await node.restart();
    let closing;
    node.hooks.read = () => {
      closing = node.server.close();
      return sleep(50);
    };
    assert.equal((await fetch(`${node.server.url}/api/echo`)).status, 200);
    node.hooks.read = undefined;
    await closing;
  });
});
