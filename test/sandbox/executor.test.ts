import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { encodeAbiParameters, keccak256, parseAbiParameters, sha256 } from "viem";
import { keccakText, sha256Text } from "../../core/formats/json.ts";
import { createQuickJsExecutor } from "../../core/sandbox/quickjs.ts";
import { assertFault, executor, reportOf, skillOf } from "./support.ts";

const run = (body, job, options) => reportOf(skillOf(body, options), job);

describe("the skill sandbox", () => {
  describe("running", () => {
    it("runs the code in the package, and gives its one answer as canonical JSON (TX-42, TX-43)", async () => {
      const skill = skillOf("return { sum: input.a + input.b, big: 2n ** 70n, by: host.skill };");
      const { answer, report } = await executor.run(skill, { input: { a: 1, b: 2 } });

      const by = `{"name":"trial","packageHash":"${skill.packageHash}"}`;
      assert.equal(answer, `{"big":"1180591620717411303424","by":${by},"sum":3}`);
      assert.deepEqual(report, JSON.parse(answer));
    });

    it("carries any text in and out unchanged", async () => {
      const input = JSON.parse('{"__proto__": "a\\u0000b \\u2028 \\" ` \\ud83d\\udc26"}');
      assert.deepEqual(await run("return input;", { input }), input);
    });

    it("imports the package's own modules and no others (TX-43)", async () => {
      const files = { "lib/a.js": 'export { b as a } from "../b.js";', "b.js": "export const b = 7;" };
      assert.equal(await run('return (await import("./lib/a.js")).a;', {}, { files }), 7);

      for (const name of ["node:fs", "std", "os", "../main.js"]) {
        await assertFault(run(`return import("${name}");`), "failed", /the package has no module/);
      }
    });

    it("hashes and encodes for any skill", async () => {
      const report = await run(`return Promise.all([
        host.keccak256({ text: "0x01" }), host.keccak256({ hex: "0x01" }),
        host.sha256({ text: "é" }), host.sha256({ hex: "0x" }),
        host.encode("uint256, string[]", [5n, ["x"]]),
      ]);`);
      assert.deepEqual(report, [
        keccakText("0x01"),
        keccak256("0x01"),
        sha256Text("é"),
        sha256("0x"),
        encodeAbiParameters(parseAbiParameters("uint256, string[]"), [5n, ["x"]]),
      ]);
    });

    it("keeps runs apart when there are more of them than workers", async () => {
      const narrow = createQuickJsExecutor({ maxWorkers: 2 });
      const skill = skillOf("globalThis.mine = input; await host.sha256({ text: input }); return mine;");
      const inputs = ["a", "b", "c", "d", "e", "f"];
      const answers = await Promise.all(inputs.map((input) => narrow.run(skill, { input })));
      assert.deepEqual(
        answers.map(({ report }) => report),
        inputs,
      );
    });

    it("works under plain Node, and lets the process end while its worker is idle", async () => {
      const script = `
        import { executor, reportOf, skillOf } from ${JSON.stringify(import.meta.resolve("./support.ts"))};
        executor.warm();
        console.log(await reportOf(skillOf("return 6 * 7;")));`;
      const options = { timeout: 60_000, env: {} };
      const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], options);
      assert.equal(stdout, "42\n");
    });
  });

  describe("isolation", () => {
    it("has no keys, environment, files, network, clock or randomness (TX-39, TX-41, 8414-R116)", async () => {
      const { globals, random } = await run(
        "return { globals: Object.getOwnPropertyNames(globalThis), random: typeof Math.random };",
      );
      const language =
        /^((Aggregate|Eval|Internal|Range|Reference|Syntax|Type|URI)?Error|((Big)?(Int|Uint)\d+(Clamped)?|Float\d+)?Array|(Shared)?ArrayBuffer|(Weak)?(Map|Set)|(en|de)codeURI(Component)?|(un)?escape|parse(Int|Float)|is(NaN|Finite))$/;
      const others =
        "BigInt Boolean DataView Function Infinity Iterator JSON Math NaN Number Object Promise Proxy Reflect RegExp String Symbol eval globalThis undefined";
      assert.deepEqual(globals.filter((name) => !language.test(name)).sort(), others.split(" "));
      assert.equal(random, "undefined");
    });

    it("starts every run afresh", async () => {
      await run("globalThis.left = 1; Object.prototype.also = 2; return 0;");
      assert.deepEqual(await run("return [typeof left, typeof ({}).also];"), ["undefined", "undefined"]);
    });

    it("offers only the host functions that the manifest declares (TX-42)", async () => {
      const offered = (permissions) => run("return Object.keys(host);", { grants: { inputDir: "." } }, { permissions });
      const always = ["skill", "keccak256", "sha256", "encode"];
      assert.deepEqual(await offered(undefined), always);
      assert.deepEqual(await offered(["chain"]), [...always, "world", "read", "logs"]);
      assert.deepEqual(await offered(["input-files", "package-files"]), [...always, "readInput", "readPackageFile"]);
    });

    it("checks the permission on the host's side, whatever the skill sends (TX-42)", async () => {
      const renamed = `JSON.stringify = () => '{"name": "readPackageFile", "args": ["SKILL.md"]}'; await host.sha256();`;
      await assertFault(run(renamed), "refused", 'The skill has no host function "readPackageFile".');
      await assertFault(run('JSON.stringify = () => "{"; await host.sha256();'), "failed", /garbled its calls/);
    });

    it("ends a run that uses what it declared but was not granted, even if it catches that (TX-42)", async () => {
      const skill = skillOf("return host.world().catch(() => 0);", { permissions: ["chain"] });
      await assertFault(reportOf(skill), "refused", "The skill reads the chain, which this run was not granted.");
    });
  });

  describe("limits", () => {
    afterEach(async () => assert.equal(await run("return 1;"), 1, "the executor should still work"));

    it("kills an endless loop at the time limit, while the node's own thread goes on (TX-41)", async () => {
      const endless = run("for (;;);", { timeoutMs: 300 });
      assert.equal(await Promise.race([endless, new Promise((resolve) => setTimeout(resolve, 50, "free"))]), "free");
      await assertFault(endless, "limit", 'The skill "trial" was stopped after 0.3 s.');
    });

    it("kills a skill at 512 MiB of memory, even if it catches the failure (TX-41)", async () => {
      const hoard = "const all = []; try { for (;;) all.push(new ArrayBuffer(2 ** 25)); } catch { return all.length; }";
      await assertFault(run(hoard), "limit", 'The skill "trial" was stopped at its limit of 512 MiB of memory.');
    });

    it("lets a skill use most of that memory", async () => {
      assert.equal(await run("return Array.from({ length: 14 }, () => new ArrayBuffer(2 ** 25)).length;"), 14);
    });

    it("takes an answer of 1 MiB, and not a byte more (TX-41)", async () => {
      assert.equal((await run('return "x".repeat(2 ** 20 - 2);')).length, 2 ** 20 - 2);
      await assertFault(run('return "x".repeat(2 ** 20 - 3) + "é";'), "limit", /1 MiB for an answer/);
    });

    it("refuses an input over 8 MiB", async () => {
      await assertFault(run("return 0;", { input: "x".repeat(2 ** 23) }), "limit", /input may be 8 MiB at most/);
    });

    it("stops a skill after 10,000 host calls", async () => {
      const flood = 'await Promise.all(Array.from({ length: 10001 }, () => host.sha256({ text: "" })));';
      await assertFault(run(flood), "limit", "A skill may call the host 10000 times at most.");
    });

    it("bounds what a skill can make the host parse or encode", async () => {
      await assertFault(run('await host.sha256({ text: "x".repeat(2 ** 24) });'), "limit", /16 MiB for one message/);
      await assertFault(run('await host.encode("uint8[]", [Array(70000).fill(0)]);'), "refused", /over 128 KiB/);
      await assertFault(run('await host.encode("uint8[0][999999999]", []);'), "refused", /array of nothing/);
    });

    it("survives endless recursion", async () => {
      await assertFault(run("const down = () => down() + 1; return down();"), "failed", /stack overflow/);
      await assertFault(run('return JSON.parse("[".repeat(1e6));'), "failed", /stack/);
    });
  });

  describe("failures", () => {
    const failures = {
      "says where the skill threw, with its words escaped": [
        '\nthrow new Error("no\\x1b[2J");',
        'The skill "trial" failed: "Error: no\\u001b[2J (main.js:2)".',
      ],
      "names a syntax error": ["return (;", /SyntaxError: .* \(main\.js:1\)/],
      "refuses an absent answer": ["", /it returned no answer/],
      "refuses a number that JSON would turn into null": ["return [0 / 0];", /NaN is not JSON/],
      "refuses text that has no canonical form": ['return "\\ud800";', /no canonical JSON form/],
      "does not wait for a promise that nothing can settle": ["await new Promise(() => {});", /will never happen/],
    };
    for (const [title, [body, message]] of Object.entries(failures)) {
      it(title, () => assertFault(run(body), "failed", message));
    }

    it("names a host call's bad arguments", async () => {
      await assertFault(run('return host.sha256("text");'), "refused", /called the host with bad arguments/);
      await assertFault(run('return host.encode("uint8", [256]);'), "refused", /misused the signature "uint8"/);
    });

    it("refuses a package that is written for a model, or that asks for an unknown permission", async () => {
      const forModel = skillOf("", { manifest: { "x-entry-profile": undefined, entrypoint: "SKILL.md" } });
      await assertFault(reportOf(forModel), "unsupported", 'The skill "trial" has no code for this sandbox.');
      await assert.rejects(
        run("", {}, { permissions: ["network"] }),
        /manifest.json is malformed: .*x-foga\/permissions/,
      );
    });
  });
});
