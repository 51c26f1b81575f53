import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { calleeOf, localUrl } from "../../tasks/access/callee.ts";
import { startServed } from "../http/served.ts";
import { assertRefused, scratchProject } from "../support/project.ts";

describe("the access commands", () => {
  let node;
  let run;
  before(async () => {
    node = await startServed();
    const { hardhat, root } = await scratchProject();
    run = (...args) => hardhat(args, { FOGA_HOME: root, FOGA_OPERATOR_KEY: node.test.privateKeys.operator });
  });
  after(() => node.close());

  it("makes, lists and revokes a running node's key from another process, with no chain (ENT-8, ENT-10)", async () => {
    const key = (...args) => run("node", "key", ...args, "--cell", node.test.configPath);
    const made = await key("new", "--id", "desk", "--level", " Read", "--note", "Front desk");
    assert.match(made.stdout, /^foga\.desk\.[\w-]{32}\n$/, made.stderr);
    const ask = () => node.send("/api/capabilities", { as: `Bearer ${made.stdout.trim()}` });
    assert.deepEqual((await ask()).body.caller, { id: "key:desk", level: "read", visibility: "caller", via: "key" });

    const [{ createdAt, ...listed }] = JSON.parse((await key("list", "--json")).stdout).keys;
    assert.deepEqual(listed, { id: "desk", level: "read", visibility: "caller", note: "Front desk" });

    assert.equal((await key("revoke", "--id", "desk")).code, 0);
    assert.equal((await ask()).status, 401);
  });

  it("signs a request for the cell at a URL, over a file's exact bytes (ENT-17)", async () => {
    const [path, body] = [join(node.test.dir, "body.json"), '\uFEFF{"word":"signed"}\r\n'];
    writeFileSync(path, body);
    const request = ["--method", "post", "--path", "/api/deed", "--body-file", path];
    const { stdout, stderr } = await run("wallet", "sign", "--url", `${node.server.url}/`, "--ttl", "999", ...request);

    assert.match(stderr, new RegExp(`for 120 s, to the cell ${node.test.cell.address} on chain 31337`));
    const [, as] = stdout.match(/^Authorization: (FOGA-EIP712 [\w-]+)\n$/);
    assert.deepEqual((await node.send("/api/deed", { body, as })).body.output, { acted: true });
  });

  it("will not sign a session when half a request was given (ENT-17)", async () => {
    const result = await run("wallet", "sign", "--cell", node.test.configPath, "--body", "{}");
    assertRefused(result, /^A request is --method and --path/, /none of them to sign a session/);
  });

  it("takes no word of a server elsewhere for which cell it is", () => {
    assert.match(localUrl.safeParse("https://cell.example").error.issues[0].message, /^must be on this machine/);
    assert.match(localUrl.safeParse("cell").error.issues[0].message, /^must begin with http/);
  });

  it("finds the cell to sign for in exactly one of three ways (ENT-17)", async () => {
    const expected = { account: node.test.cell.address, chainId: 31337 };
    const { url } = node.server;
    for (const named of [{ cell: node.test.configPath }, { url }, expected]) {
      assert.deepEqual(await calleeOf(named), expected);
    }
    for (const named of [{ url, ...expected }, { chainId: 1 }, { account: expected.account }]) {
      await assert.rejects(calleeOf(named), { message: "The cell to call must be named in one way." });
    }
    await assert.rejects(calleeOf({ url: `${url}/elsewhere` }), {
      message: `${new URL(url).host} answers /healthz with status 404, and not as a cell does.`,
    });
  });
});
