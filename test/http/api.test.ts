import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { VERSION } from "../../core/version.ts";
import { outcome, startServed } from "./served.ts";

describe("the HTTP API", () => {
  let node;
  let agent;
  let operator;
  before(async () => {
    node = await startServed();
    agent = await node.bearer({ id: "agent" });
    operator = await node.bearer({ id: "ops", visibility: "operator" });
  });
  afterEach(() => Object.assign(node.hooks, { read: undefined, act: undefined }));
  after(() => node.close());

  const offered = async (as) => (await node.send("/api/capabilities", { as })).body.capabilities;

  describe("routes", () => {
    it("says at /healthz who it is, and 503 when the chain is silent", async () => {
      const { cell, chain } = node.test;
      const facts = { cell: "test", account: cell.address, worldId: "test-31337", chainId: 31337, version: VERSION };
      await chain.rpc("evm_mine");
      const block = Number((await chain.reader.block()).number);
      assert.deepEqual((await node.send("/healthz")).body, { ok: true, ...facts, block });

      await node.restart({ timeouts: { healthMs: 20 } });
      const { status, body } = await node.whileChainIsSilent(() => node.send("/healthz"));
      assert.deepEqual(
        [status, body],
        [503, { ok: false, ...facts, block: null, reason: "The cell's chain does not answer." }],
      );
      await node.restart();
    });

    it("says 503 at /healthz while its endpoint serves a chain that was started afresh", async () => {
      async function afresh(asked) {
        const answer = await node.test.chain.endpoint.request(asked);
        return asked.params?.[0] === "0x0" ? { ...answer, hash: node.test.book.bundleHash } : answer;
      }
      const { status, body } = await node.whileAnswered(afresh, () => node.send("/healthz"));
      assert.deepEqual([status, body.reason], [503, "The cell's chain does not answer."]);
      assert.equal((await node.send("/healthz")).status, 200);
    });

    it("reads a query by the capability's schema", async () => {
      const big = "9".repeat(30);
      const { body } = await node.send(`/api/echo?count=3&flag=False&sizes=1,2&sizes=3&word=7&id=${big}&price=1+gwei`);
      const output = { count: 3, flag: false, sizes: [1, 2, 3], word: "7", id: big, price: "1000000000" };
      assert.deepEqual(body, { ok: true, output });
    });

    it("refuses a query that does not fit, and guesses nothing", async () => {
      for (const query of ["count=", "count=0x10", "count=1.5", "flag=maybe", "word=a&word=b", "colour=red"]) {
        const answer = await node.send(`/api/echo?${query}`);
        assert.deepEqual(outcome(answer), [400, "input"], query);
        assert.ok(answer.body.reason.includes(query.split("=")[0]), answer.body.reason);
      }
    });

    it("acts by default, and simulates when asked", async () => {
      const body = { word: "modes" };
      assert.deepEqual((await node.send("/api/deed?mode=simulate", { body, as: agent })).body.output, { acted: false });
      assert.deepEqual((await node.send("/api/deed", { body, as: agent })).body.output, { acted: true });
    });

    it("never takes a mistyped mode for an act", async () => {
      node.hooks.act = () => assert.fail("it acted");
      for (const query of ["mode=dry", "mode=", "Mode=simulate", "mode=act&mode=simulate", "word=a"]) {
        assert.deepEqual(outcome(await node.send(`/api/deed?${query}`, { body: {}, as: agent })), [
          400,
          "A POST's input is its body. Its query may only be mode=simulate, mode=build or mode=act.",
        ]);
      }
      const inBody = await node.send("/api/deed", { body: { mode: "simulate" }, as: agent });
      assert.deepEqual(outcome(inBody), [400, "input"]);
    });

    it("takes a body with a BOM or a charset, and a POST without one", async () => {
      const headers = { "content-type": "Application/JSON; charset=utf-8" };
      const saved = await node.send("/api/echo", { headers, body: '\uFEFF{\r\n"word": "é"}\r\n' });
      assert.deepEqual(saved.body.output, { word: "é" });
      assert.deepEqual((await node.send("/api/echo", { method: "POST" })).body, { ok: true, output: {} });
    });

    it("answers `pending` before the request times out, and the result when asked again", async () => {
      await node.restart({ timeouts: { patienceMs: 10 } });
      const finish = Promise.withResolvers();
      node.hooks.act = () => finish.promise;
      const ask = () => node.send("/api/deed", { body: { word: "slow" }, as: agent });
      assert.deepEqual(outcome(await ask()), [200, "pending"]);

      finish.resolve();
      await node.restart();
      assert.deepEqual((await ask()).body.output, { acted: true });
    });
  });

  describe("statuses", () => {
    it("gives each kind of failure its own", async () => {
      const form = { "content-type": "text/plain" };
      for (const [path, options, expected] of [
        ["/api/deed", { body: { word: "no" }, as: agent }, [200, "policy"]],
        ["/api/deed", { body: { count: "1" }, as: agent }, [400, "input"]],
        ["/api/echo", { body: [] }, [400, "input"]],
        ["/api/echo", { body: "[" }, [400, "The body is not JSON in UTF-8 (Unexpected end of JSON input)."]],
        [
          "/api/echo",
          { body: Buffer.from('{"word":"é"}', "latin1") },
          [400, "The body is not JSON in UTF-8 (The encoded data was not valid for encoding utf-8)."],
        ],
        ["/api/deed", { body: {} }, [403, "permission"]],
        ["/api/echo_private", { as: agent }, [403, "permission"]],
        ["/api/constructor", {}, [404, "There is no such capability. GET /api/capabilities lists yours."]],
        ["/nowhere", {}, [404, "There is nothing here. GET / lists what is."]],
        ["/api/deed", { as: agent }, [405, "deed is not a read, so POST it."]],
        ["/api/deed", { body: "{}", headers: form, as: agent }, [415, "Send the body as application/json."]],
        ["/mcp", { body: "{}", headers: form }, [415, "Send the body as application/json."]],
      ]) {
        assert.deepEqual(outcome(await node.send(path, options)), expected, path);
      }
    });

    it("answers 503 when nothing could be decided, and names the endpoint to the operator alone (ENT-7)", async () => {
      node.test.cell.chain.pace.retries = 0;
      const simulate = (as) => node.whileChainIsSilent(() => node.send("/api/deed?mode=simulate", { body: {}, as }));
      const answer = await simulate(undefined);
      assert.deepEqual(outcome(answer), [503, "unavailable"]);
      assert.doesNotMatch(JSON.stringify(answer.body), /chain\.example/);
      assert.match((await simulate(operator)).body.reason, /^The endpoint chain\.example failed/);
    });

    it("tells a bug to the log, and to the caller nothing (ENT-7)", async () => {
      node.hooks.read = () => Promise.reject(new TypeError(`broken at ${node.test.dir}`));
      const { status, body } = await node.send("/api/echo");
      assert.deepEqual([status, body], [500, { ok: false, reason: "Internal error." }]);
      assert.equal(node.lines.findLast(({ err }) => err).err.message, `broken at ${node.test.dir}`);
    });
  });

  describe("listings", () => {
    it("shows each caller only what it may use, and the catalog still decides (ENT-3)", async () => {
      const probes = async (as) =>
        (await offered(as))
          .filter(({ title }) => title === "A probe")
          .map(({ name, modes }) => [name, ...modes].join());
      const reader = await node.bearer({ id: "reader", level: "read" });

      assert.deepEqual(await probes(reader), ["echo"]);
      assert.deepEqual(await probes(undefined), ["echo", "deed,simulate"]);
      assert.deepEqual(await probes(agent), ["echo", "deed,simulate,act"]);
      assert.deepEqual(await probes(operator), ["echo", "echo_private", "deed,simulate,act"]);
      assert.deepEqual(outcome(await node.send("/api/deed?mode=simulate", { body: {}, as: reader })), [
        403,
        "permission",
      ]);
    });

    it("offers no admin capability, even to the operator of a process that has the key (ENT-2)", async () => {
      assert.deepEqual(
        (await offered(operator)).filter(({ action }) => action === "admin"),
        [],
      );
      for (const mode of ["simulate", "act"]) {
        const answer = await node.send(`/api/deed_admin?mode=${mode}`, { body: {}, as: operator });
        assert.deepEqual(outcome(answer), [403, "permission"]);
      }
    });

    it("describes those offers in OpenAPI, with schemas that real requests and answers fit (ENT-3)", async () => {
      for (const as of [undefined, operator]) {
        const { paths } = (await node.send("/openapi.json", { as })).body;
        const expected = (await offered(as)).map(({ name, action }) => [
          `/api/${name}`,
          action === "read" ? "get" : "post",
        ]);
        assert.deepEqual(
          Object.entries(paths).map(([path, item]) => [path, ...Object.keys(item)]),
          expected,
        );
      }

      const document = (await node.send("/openapi.json", { as: operator })).body;
      const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(document, "api");
      for (const [, pointer] of JSON.stringify(document).matchAll(/"\$ref":"([^"]+)"/g)) {
        assert.ok(ajv.getSchema(`api${pointer}`), pointer);
      }
      const fits = (name, part, value) =>
        ajv.validate(`api#/paths/~1api~1${name}/${part}/content/application~1json/schema`, value);

      const input = { id: "1", anything: { a: [null] } };
      assert.deepEqual(
        [input, { id: 1 }].map((each) => fits("deed", "post/requestBody", each)),
        [true, false],
      );
      for (const body of [input, { word: "no" }]) {
        assert.ok(fits("deed", "post/responses/200", (await node.send("/api/deed", { body, as: agent })).body));
      }
      assert.ok(fits("echo", "get/responses/200", (await node.send("/api/echo", { body: input })).body));
      assert.ok(!fits("echo", "get/responses/200", { ok: true, output: { count: "1" } }));
    });
  });

  describe("mounts", () => {
    it("hands over the caller and the parsed body, and no credential (ENT-1, ENT-18)", async () => {
      for (const entrance of ["mcp", "a2a"]) {
        const headers = { cookie: "a=b", "x-kept": "yes" };
        const { body } = await node.send(`/${entrance}?x=1`, { headers, body: { id: 1 }, as: agent });
        assert.deepEqual(body.caller, { id: "key:agent", entrance, level: "act", visibility: "caller" });
        assert.deepEqual([body.body, body.url], [{ id: 1 }, `${node.server.url}/${entrance}?x=1`]);
        assert.deepEqual(
          [body.headers.authorization, body.headers.cookie, body.headers["x-kept"]],
          [undefined, undefined, "yes"],
        );
        assert.ok(body.patienceMs < 60_000);
      }
    });

    it("answers broken JSON as JSON-RPC does", async () => {
      const { body } = await node.send("/a2a", { body: "{" });
      assert.deepEqual(body, { jsonrpc: "2.0", id: null, error: { code: -32700, message: "Parse error" } });
    });
  });

  describe("logs and metrics", () => {
    it("logs one line a request, with no credential and nothing that the caller wrote (ENT-9)", async () => {
      await node.restart();
      assert.ok(node.lines.at(-1).keys >= 2);
      const secret = agent.split(".").at(-1);
      const from = node.lines.length;
      await node.send(`/api/deed`, { body: { word: "no" }, as: agent });
      await node.send(`/api/echo?word=${secret}`, { as: `${agent}x` });
      await node.send(`/${secret}`);

      const told = node.lines
        .slice(from)
        .map(({ method, route, status, gate, caller }) => [method, route, status, gate, caller]);
      assert.deepEqual(told, [
        ["POST", "/api/deed", 200, "policy", "key:agent"],
        ["GET", "/api/:capability", 401, undefined, undefined],
        ["GET", "/*", 404, undefined, undefined],
      ]);
      assert.ok(!JSON.stringify(node.lines).includes(secret));
    });

    it("shows metrics to the operator alone, and strangers cannot add series", async () => {
      await node.restart();
      for (const as of [undefined, agent]) {
        assert.deepEqual(outcome(await node.send("/metrics", { as })), [403, "Metrics need operator visibility."]);
      }
      for (let each = 0; each < 3; each++) {
        for (const path of [`/x${each}`, `/api/x${each}`, `/documents/x${each}`, "/api/echo"]) await node.send(path);
      }

      const { body, headers } = await node.send("/metrics", { as: operator });
      assert.match(headers["content-type"], /^text\/plain; version=0.0.4/);
      assert.deepEqual(body.match(/(?<=^foga_http_requests_total).*/gm), [
        '{route="/metrics",status="403",gate=""} 2',
        '{route="/*",status="404",gate=""} 3',
        '{route="/api/:capability",status="404",gate=""} 3',
        '{route="/documents/:file",status="404",gate=""} 3',
        '{route="/api/echo",status="200",gate=""} 3',
      ]);
      assert.match(body, new RegExp(`^foga_chain_block ${node.test.cell.chain.pin.block}$`, "m"));
      assert.match(body, /^process_resident_memory_bytes \d+$/m);
    });
  });
});
