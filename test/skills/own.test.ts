import assert from "node:assert/strict";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text as textIn } from "node:stream/consumers";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { mintSkills } from "../../core/flows/publish-skills.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { filesOf } from "../../core/packages/files.ts";
import { readFolder, writeFolder } from "../../core/packages/folder.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { packSkill } from "../../core/packages/skill.ts";
import { servedContent } from "../../features/content/content.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { FEATURES } from "../../features/index.ts";
import { rerun } from "../../features/skills/execute.ts";
import { fetchPackage, fetchSkill } from "../../features/skills/fetch.ts";
import { heldSkills } from "../../features/skills/held.ts";
import { committedPackage } from "../../features/skills/packages.ts";
import { modelBook } from "../../node/runner/model-book.ts";
import { template } from "../../tasks/skill/templates.ts";
import { serveToolbox } from "../mcp/server.ts";
import { CALLERS } from "../support/cell.ts";
import { scratchFoga } from "../support/foga.ts";
import { listening, send } from "../support/http.ts";
import { serveModel } from "../support/models.ts";
import { assertRefusal, outputOf, roomyCell } from "./support.ts";

async function listen(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ method: request.method, url: request.url, body: await textIn(request) });
    answer(request, response);
  });
  return {
    url: (await listening(server)).url,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

describe("a developer's own skills", () => {
  let rig;
  let node;
  let granted;
  let other;
  let toolbox;
  let model;

  const serve = async (listen = "127.0.0.1:0") => {
    node = await serveEntrances(rig.catalog, { listen });
  };
  async function reopen(changes) {
    await node.close();
    await rig.reopen(changes);
    await serve(new URL(node.url).host);
  }
  const mint = (skill, more) => rig.invoke("skill_mint", { skill, ...more });
  const run = (skill, input = {}) => rig.invoke("skill_run", { skill, input });
  async function hold(name, body, manifest) {
    rig.writeSkill(name, body, manifest);
    return outputOf(await mint(name));
  }
  async function holdFiles(name, files) {
    await writeFolder(rig.skillPath(name), files);
    return outputOf(await mint(name));
  }

  before(async () => {
    other = await listen((_, response) => response.end("other"));
    granted = await listen(({ url }, response) => {
      if (url === "/away") response.writeHead(302, { location: other.url }).end();
      else response.end(url === "/flood" ? Buffer.alloc(9 * 2 ** 20) : "granted");
    });
    [toolbox, model] = [await serveToolbox(), await serveModel("openai-compatible")];
    rig = await roomyCell({ skills: { hosts: [granted.url] } });
    await serve();
  });
  after(async () => {
    await node.close();
    await rig.close();
    for (const server of [granted, other, toolbox, model]) server.close();
  });

  describe("schemas", () => {
    let words;
    before(async () => {
      words = await holdFiles("words", template("words", "code"));
    });

    it("are shown to anyone, and a TypeScript skill that keeps to them runs", async () => {
      const { output } = (await send(node.url, "/api/skill_describe?skill=words")).body;
      assert.deepEqual([output.deterministic, output.inputSchema.required], [true, ["text"]]);
      assert.equal(outputOf(await run("words", { text: "one two" })).answer, '{"words":2}');
    });

    it("refuse an input before the run, and a tender with such an input before any work", async () => {
      const misfit = /The input does not fit the schema of "words": \/text: Instance type "number" is invalid/;
      assertRefusal(await run("words", { text: 7 }), "input", misfit);
      assertRefusal(await run("words", { text: "", more: 1 }), "input", /Property "more" does not match additional/);

      const task = { skill: "words", packageHash: words.packageHash, input: { text: 7 } };
      const offer = { task, acceptance: { answerHash: sha256Text("") }, reward: 10n ** 15n };
      const settleBy = (await rig.cell.chain.now()) + 86_400n;
      const { tokenId } = await runFlow("", postTender(rig.chain.wallets[1].actor, rig.world, { ...offer, settleBy }));
      assertRefusal(await rig.invoke("tender_precheck", { tokenId: String(tokenId) }), "skill", misfit);
    });

    it("keep back an answer that does not fit", async () => {
      await hold("sloppy", "return {};", { "x-foga/output-schema": { required: ["total"] } });
      assertRefusal(await run("sloppy"), "execution", /The answer does not fit .* required property "total"/);
    });
  });

  describe("a skill that misbehaves", () => {
    const MISDEEDS = {
      loop: "for (;;);",
      memory: "const all = []; for (;;) all.push(new ArrayBuffer(2 ** 26));",
      flood: 'return "x".repeat(2 ** 21);',
      module: 'return import("node:fs");',
      file: 'return host.readInput("../cell.config.json");',
      environment: "return process.env;",
      fetch: "return fetch(input.url);",
      request: "return host.fetch(input.url, input.options);",
    };
    const misbehave = (how, more) => run("rogue", { how, ...more });
    const request = (url, options = {}) => misbehave("request", { url, options });

    before(async () => {
      const cases = Object.entries(MISDEEDS).map(([how, code]) => `if (input.how === "${how}") { ${code} }`);
      const reach = { "x-foga/permissions": ["input-files", "http"], "x-foga/hosts": [granted.url] };
      await hold("rogue", cases.join("\n"), reach);
    });
    afterEach(async () => assert.equal((await send(node.url, "/api/skill_list")).status, 200));

    it("is stopped in a loop, while the node answers (TX-41)", async () => {
      await reopen({ config: { skills: { timeoutMs: 1500 } } });
      const looping = misbehave("loop");
      const first = await Promise.race([looping, send(node.url, "/api/skill_list")]);
      assert.equal(first.status, 200);
      assertRefusal(await looping, "execution", /^The skill "rogue" was stopped after 1.5 s/);
      await reopen({ config: { skills: { timeoutMs: 60_000 } } });
    });

    for (const [how, reason] of Object.entries({
      memory: /stopped at its limit of 512 MiB of memory/,
      flood: /stopped at its limit of 1 MiB for an answer/,
      module: /the package has no module node:fs/,
      file: /is a path, a URL or a hidden file/,
      environment: /'process' is not defined/,
      fetch: /'fetch' is not defined/,
    })) {
      it(`is stopped at its ${how}, with the cause (TX-41)`, async () =>
        assertRefusal(await misbehave(how, { url: other.url }), "execution", reason));
    }

    it("reaches a host that is declared and granted, and follows no redirect from it (8338-R67)", async () => {
      const { report } = outputOf(await request(`${granted.url}/a?b`, { method: "POST", body: "hello" }));
      assert.deepEqual([report.status, report.text], [200, "granted"]);
      assert.deepEqual(granted.requests, [{ method: "POST", url: "/a?b", body: "hello" }]);

      assert.equal(outputOf(await request(`${granted.url}/away`)).report.status, 302);
      assertRefusal(await request(`${granted.url}/flood`), "execution", /is over 8388608 bytes/);
      assertRefusal(await request(granted.url, { headers: { Host: "a.example" } }), "execution", /bad arguments/);
      assert.deepEqual(other.requests, []);
    });

    it("reaches no other host, and is not offered while it declares one", async () => {
      assertRefusal(await request(other.url), "execution", /which its manifest does not declare/);

      rig.writeSkill("nosy", "return host.fetch(input.url);", {
        "x-foga/permissions": ["http"],
        "x-foga/hosts": [other.url],
      });
      const ungranted = /which the operator has not granted. Add it to skills.hosts/;
      assertRefusal(await mint("nosy"), "input", ungranted);
      outputOf(await mint("nosy", { offer: false }));
      assertRefusal(await run("nosy", { url: other.url }), "execution", ungranted);
      assert.deepEqual(other.requests, []);
    });
  });

  describe("a tool on an MCP server", () => {
    const asTool = (name) => ({ "x-entry-profile": "foga-mcp-tool-v1", "x-foga/tool": { server: "words", name } });

    it("is offered once its server is configured, and answers with the tool's result", async () => {
      await writeFolder(rig.skillPath("counter"), template("counter", "tool"));
      assertRefusal(await mint("counter"), "input", /No MCP server named "words" is configured/);

      const servers = { words: { url: toolbox.url } };
      writeFileSync(rig.cell.config.mcpServers, JSON.stringify({ schema: "foga.mcp-servers/1", servers }));
      outputOf(await mint("counter"));
      assert.equal(outputOf(await run("counter", { text: "a b c" })).answer, '{"words":3}');
    });

    it("runs only as often in a day as the cell's file allows", async () => {
      await reopen({ config: { governance: { dailyOutsideRuns: 1 } } });
      const answer = await run("counter", { text: "once more" });
      await reopen({ config: { governance: undefined } });
      assertRefusal(answer, "lease", /1 times in 24 hours \(governance\.dailyOutsideRuns\)/, { passing: true });
    });

    it("fails as its tool does, and cannot call itself deterministic", async () => {
      await hold("refuser", "", asTool("refuse"));
      assertRefusal(await run("refuser", { text: "never" }), "execution", /^The skill "refuser" failed: "No: never"/);

      rig.writeSkill("boaster", "", { ...asTool("count"), "x-foga/deterministic": true });
      assertRefusal(await mint("boaster"), "input", /only code in the sandbox, without http, can be deterministic/);
    });
  });

  describe("a document for the cell's model", () => {
    const HAIKU = filesOf({
      "SKILL.md":
        "\ufeff---\r\nname: poems\r\ndescription: Use for poems: short ones\r\nallowed-tools: Bash\r\n---\r\nWrite one.",
      "references/form.md": "Five, seven, five.",
    });
    const says = (text) => ({ blocks: [{ type: "text", text }] });
    const uses = (name, input) => ({ blocks: [{ type: "tool-use", id: name, name, input }] });

    after(() => delete process.env.OPENAI_API_KEY);

    it("imports an Agent Skills folder as it is, once the cell has a model (F22)", async () => {
      await writeFolder(rig.skillPath("haiku"), HAIKU);
      assertRefusal(await mint("haiku"), "input", /is carried out by a model, and the cell has none/);

      process.env.OPENAI_API_KEY = model.env.OPENAI_API_KEY;
      const settings = { provider: "openai-compatible", model: "m", baseUrl: model.env.OPENAI_BASE_URL, dailyCalls: 5 };
      await reopen({ config: { runtime: { model: settings } } });
      const { packageHash, warnings } = outputOf(await mint("haiku"));

      assert.equal(packageHash, packSkill(HAIKU, { name: "haiku" }).packageHash);
      assert.deepEqual(await readFolder(rig.skillPath("haiku")), HAIKU);
      assert.match(warnings.join(), /says "poems", but its name is haiku.*no other tool/);
      assert.equal(
        outputOf(await rig.invoke("skill_describe", { skill: "haiku" })).summary,
        "Use for poems: short ones",
      );
    });

    it("lets the model read the skill's files, and gives it no tool of the catalog", async () => {
      model.script.push(
        uses("read_file", { path: "references/form.md" }),
        uses("cell_status", {}),
        says("An old pond."),
      );
      assert.deepEqual(outputOf(await run("haiku", { on: "frogs" })).report, { text: "An old pond." });

      const { tools, messages } = model.requests.at(-1);
      assert.deepEqual(
        tools.map((tool) => tool.function.name),
        ["read_file"],
      );
      const results = messages.filter(({ role }) => role === "tool").map(({ content }) => JSON.parse(content));
      assert.deepEqual(results, ["Five, seven, five.", 'There is no tool "cell_status".']);
    });

    it("holds the model to the output schema, and to the day's budget", async () => {
      await holdFiles("guesser", template("guesser", "model"));
      model.script.push(says('```json\n{"words": 1}\n```'), says('{"words": "two"}'));
      assert.equal(outputOf(await run("guesser", { text: "a" })).answer, '{"words":1}');
      assertRefusal(await run("guesser", { text: "a b" }), "execution", /The answer does not fit the schema/);

      assertRefusal(await run("guesser", { text: "a b c" }), "execution", /model budget for this UTC day is spent/);
      const { calls, tokens } = await modelBook(rig.cell, rig.cell.store);
      assert.deepEqual([calls, tokens, model.requests.length], [5, 5250, 5]);
    });
  });

  it("runs a profile that a feature adds, and no unknown one (8338-R64)", async () => {
    rig.writeSkill("novel", "", { "x-entry-profile": "novel-v1" });
    assertRefusal(await mint("novel"), "input", /has the profile "novel-v1". This cell runs only foga-quickjs-v1/);

    const novel = { check: async () => {}, run: async (_, { input }) => ({ answer: `${input.n}`, report: input.n }) };
    await reopen({ features: [...FEATURES, { executors: { "novel-v1": () => novel } }] });
    outputOf(await mint("novel"));
    assert.equal(outputOf(await run("novel", { n: 4 })).answer, "4");
  });

  it("packs a held skill once while its folder is untouched", async () => {
    await hold("steady", "return 1;");
    const first = await committedPackage(rig.cell, "steady");
    assert.equal(await committedPackage(rig.cell, "steady"), first);

    const path = rig.skillPath("steady", "main.js");
    writeFileSync(path, readFileSync(path, "utf8").replace("1", "2"));
    await assert.rejects(committedPackage(rig.cell, "steady"), /is not the one that skill \d+ commits to/);
  });

  describe("for another cell", () => {
    let judge;
    before(async () => {
      judge = await roomyCell();
    });
    after(() => judge.close());

    it("serves every version by its hash, which it checks and runs again (8338-R57, 8338-R61, 8338-R65)", async () => {
      const first = await hold("doubler", "return 2 * input.n;", { "x-foga/deterministic": true });
      assert.deepEqual([first.skillURI, first.warnings], [`${node.url}/content/${first.packageHash}`, []]);
      rig.writeSkill("doubler", "return input.n;");
      const second = outputOf(await rig.invoke("skill_update", { skill: "doubler" }));

      await judge.cell.chain.pin.poll();
      const [old, next] = [await fetchSkill(judge.cell, first), await fetchSkill(judge.cell, second)];
      assert.equal((await rerun(judge.cell, old, { n: 4 })).answer, "8");
      assert.equal(next.previous, first.packageHash);
      await assert.rejects(rerun(judge.cell, next, { n: 4 }), /does not say that it is deterministic/);
      const twoFaced = { ...old, entry: { ...old.entry, profile: "llm-markdown-v1" } };
      await assert.rejects(rerun(judge.cell, twoFaced, { n: 4 }), /name different profiles/);
      await assert.rejects(fetchSkill(judge.cell, { packageHash: sha256Text("") }), /No skill token has committed/);
    });

    it("is verified and saved by `skill verify`, which fails a copy that was changed (8338-R68)", async () => {
      const { tokenId } = outputOf(await rig.invoke("skill_describe", { skill: "doubler" }));
      await judge.serveRpc();
      const foga = scratchFoga();
      async function verify(...options) {
        const { code, stdout } = await foga.run([
          "skill",
          "verify",
          tokenId,
          "--cell",
          judge.configPath,
          "--json",
          ...options,
        ]);
        return { code, ...JSON.parse(stdout) };
      }

      const { code, version, updateAuthority, frozen } = await verify("--out", "doubler");
      assert.deepEqual([code, version, updateAuthority, frozen], [0, "2", rig.cell.address, false]);
      assert.deepEqual(await readFolder(join(foga.cwd, "doubler")), await readFolder(rig.skillPath("doubler")));

      appendFileSync(join(foga.cwd, "doubler", "main.js"), " ");
      const changed = await verify("--dir", "doubler");
      assert.equal(changed.code, 3);
      assert.match(changed.reason, /^It packs to 0x\w+, not 0x/);
    });

    it("serves a package of more files than it takes requests in a minute, and counts downloads by size", async () => {
      const data = Array.from({ length: 70 }, (_, index) => [`data/${index}`, `${index}`]);
      const large = Buffer.alloc(15 * 2 ** 20);
      const files = new Map([...template("wide", "code"), ...filesOf({ ...Object.fromEntries(data), large })]);
      const minted = await holdFiles("wide", files);
      await judge.cell.chain.pin.poll();
      assert.equal((await fetchSkill(judge.cell, minted)).files.size, 75);

      await reopen({ config: { runtime: { http: { rateLimitPerMinute: 1 } } } });
      const download = () => send(node.url, `/content/${digestOf(large)}`);
      assert.equal((await download()).status, 200);
      assert.match((await download()).body.reason, /^The limit is 100 downloads a minute/);
      assert.equal((await send(node.url, "/api/skill_list")).status, 200);
    });

    it("is dropped when a server gives other bytes (8338-R56)", async () => {
      const { packageHash } = await committedPackage(rig.cell, "doubler");
      await assert.rejects(fetchPackage(judge.cell, packageHash, `${other.url}/${packageHash}`), {
        name: "WrongContent",
        message: `What the URI gives does not hash to ${packageHash}.`,
      });
    });

    it("gives a deterministic skill nothing that differs between machines", async () => {
      const manifest = { "x-foga/deterministic": true, "x-foga/permissions": ["chain", "input-files"] };
      await hold("reader", 'return host.readInput("sample-filing.txt");', manifest);
      assertRefusal(await run("reader"), "execution", /needs a `block` in its input/);
      assertRefusal(await run("reader", { block: 1 }), "execution", /was granted no input folder/);
    });

    it("points a token at the node once the cell has a URL", async () => {
      judge.writeSkill("late");
      const minted = outputOf(await judge.invoke("skill_mint", { skill: "late" }));
      assert.match(minted.warnings.join(), /Others cannot fetch the package/);
      await rig.cell.chain.pin.poll();
      await assert.rejects(fetchSkill(rig.cell, minted), /"ipfs:\/\/bafy\w+", is not one that a node serves/);

      const served = await serveEntrances(judge.catalog, { listen: "127.0.0.1:0" });
      try {
        const { source, version } = outputOf(await judge.invoke("skill_update", { skill: "late" }));
        await rig.cell.chain.pin.poll();
        assert.deepEqual([source, version, (await fetchSkill(rig.cell, minted)).manifest.name], ["none", "1", "late"]);
        assertRefusal(await judge.invoke("skill_update", { skill: "late" }), "input", /late is unchanged/);
      } finally {
        await served.close();
      }
    });

    it("reads its skills back when its store is lost, withdrawn, and without a stranger's gift", async () => {
      judge.writeSkill("priced");
      outputOf(await judge.invoke("skill_mint", { skill: "priced", priceEth: "0.25" }));
      appendFileSync(judge.skillPath("priced", "SKILL.md"), "More.");
      outputOf(await judge.invoke("skill_update", { skill: "priced" }));
      const before = await heldSkills(judge.cell.store);

      const { actor } = judge.chain.wallets[2];
      const gift = packSkill(await readFolder(judge.skillPath("foga-probe")));
      const { tokenId } = (await runFlow("gift", mintSkills(actor, judge.world, { gift }))).gift;
      const give = judge.world.skills.token.call("transferFrom", [actor.address, judge.cell.address, tokenId]);
      await actor.send("give", { give });

      await judge.reopen({ config: { store: "new.sqlite" }, keys: { guardian: judge.keys.guardian } });
      assert.deepEqual(await heldSkills(judge.cell.store), [], "the guardian does not wait for it");
      await judge.reopen();
      rmSync(join(judge.dir, "cell.sqlite"));
      const comparable = (skills) =>
        skills.map(({ isShipped: _, price = 0n, previousPackageHash = null, ...held }) => ({
          ...held,
          price,
          previousPackageHash,
        }));
      assert.deepEqual(
        comparable(await heldSkills(judge.cell.store)),
        comparable(before).map((held) => ({ ...held, offered: false })),
      );

      assert.ok(await servedContent(judge.cell.store, before.at(-1).packageHash));

      const ask = () => judge.invoke("skill_run", { skill: "priced", input: { n: 1 } }, { caller: CALLERS.agent });
      assertRefusal(await judge.invoke("skill_mint", { skill: "priced" }), "input", /already holds priced/);
      assertRefusal(await ask(), "skill", /does not offer it/);
      outputOf(await judge.invoke("skill_offer", { skill: "priced" }));
      assert.equal(outputOf(await ask()).answer, '{"n":1}');
    });
  });
});
