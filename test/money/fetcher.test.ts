import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { mayReach } from "../../core/net/addresses.ts";
import { createFetcher } from "../../core/net/fetcher.ts";

describe("which addresses may be reached", () => {
  const INSIDE = [
    ...["0.0.0.0", "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1", "224.0.0.1"],
    ...["::", "::1", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "::7f00:1", "64:ff9b::a00:1", "2002:a00:1::"],
  ];

  it("is every public one, and no other however it is spelt", () => {
    assert.deepEqual(
      INSIDE.filter((address) => mayReach([], "host", address)),
      [],
    );
    for (const address of ["11.0.0.1", "2a00::1", "::ffff:11.0.0.1"]) assert.ok(mayReach([], "host", address));
  });

  it("is widened by loopback, an address, a range or a name, and by no more than that", () => {
    const allowedBy = (entry) => INSIDE.filter((address) => mayReach([entry], "host", address));
    assert.deepEqual(allowedBy("loopback"), ["127.0.0.1", "::1"]);
    assert.deepEqual(allowedBy("192.168.1.1"), ["192.168.1.1"]);
    assert.deepEqual(allowedBy("10.0.0.0/8"), ["10.1.2.3", "::ffff:10.0.0.1"]);
    assert.deepEqual(allowedBy("another"), []);
    assert.deepEqual(allowedBy("host"), INSIDE);
  });
});

// Every name resolves to this file's own server, and every URL has its port.
describe("the guarded fetcher", () => {
  const resolve = async () => ["127.0.0.1"];
  const fetcher = createFetcher({ allow: ["friend.test"], resolve });
  const asked = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://host");
    asked.push(pathname);
    if (pathname === "/redirect") response.writeHead(302, { location: searchParams.get("to") }).end();
    else if (pathname === "/bomb") response.setHeader("content-encoding", "gzip").end(gzipSync(Buffer.alloc(2 ** 20)));
    else if (pathname === "/drip") response.write("a");
    else if (pathname === "/echo") request.pipe(response);
    else response.writeHead(pathname === "/" ? 200 : Number(pathname.slice(1))).end("hello");
  });
  const at = (host, path = "/") => `http://${host}:${server.address().port}${path}`;
  const refusal = (host) => ({ name: "FetchFailed", message: `${host} is a private or local address.` });

  before(() => once(server.listen(0, "127.0.0.1"), "listening"));
  beforeEach(() => asked.splice(0));
  after(() => server.close().closeAllConnections());

  it("refuses a local address, and a name that resolves to one, before it connects", async () => {
    for (const host of ["127.0.0.1", "2130706433", "0x7f.1"]) {
      await assert.rejects(fetcher.bytes(at(host)), refusal("127.0.0.1"));
    }
    await assert.rejects(fetcher.bytes(at("stranger.test")), refusal("stranger.test"));
    assert.deepEqual(asked, []);
  });

  it("judges each redirect", async () => {
    for (const host of ["stranger.test", "127.0.0.1"]) {
      await assert.rejects(fetcher.bytes(at("friend.test", `/redirect?to=${at(host)}`)), refusal(host));
    }
    assert.deepEqual(asked, ["/redirect", "/redirect"]);

    const followed = await fetcher.fetch(at("friend.test", "/redirect?to=/"));
    assert.deepEqual([followed.url, await followed.text()], [at("friend.test"), "hello"]);
  });

  it("counts bytes after decompression", async () => {
    const url = at("friend.test", "/bomb");
    assert.equal((await fetcher.bytes(url, { maxBytes: 2 ** 20 })).length, 2 ** 20);
    await assert.rejects(fetcher.bytes(url, { maxBytes: 9999 }), {
      message: /is over 9999 bytes\.$/,
      isPassing: false,
    });
  });

  it("gives up on a body that never ends", async () => {
    const slow = fetcher.bytes(at("friend.test", "/drip"), { timeoutMs: 100 });
    await assert.rejects(slow, { message: /failed \(it took over 100 ms\)\.$/, isPassing: true });
  });

  it("says whether a failure may pass, and never quotes a path or a password", async () => {
    const host = new URL(at("friend.test")).host;
    await assert.rejects(fetcher.bytes(at("friend.test", "/404")), {
      message: `${host} answered 404.`,
      isPassing: false,
    });
    await assert.rejects(fetcher.bytes(at("friend.test", "/503")), { isPassing: true });
    for (const url of [at("me:secret@friend.test"), "file:///nothing", "no URL"]) {
      await assert.rejects(fetcher.bytes(url), { message: /^Only an http or https URL/ });
    }
  });

  it("takes a Request and a signal, as libraries give them", async () => {
    const request = new Request(at("friend.test", "/echo"), { method: "POST", body: "ping" });
    assert.equal(await (await fetcher.fetch(request)).text(), "ping");
    await assert.rejects(fetcher.fetch(at("friend.test"), { signal: AbortSignal.abort() }), { name: "AbortError" });
  });
});
