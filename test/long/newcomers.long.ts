// Two newcomers, who have the installed package and the manual. What they type comes from its code blocks.
//
//   npx mocha test/long/newcomers.long.ts                                packs this checkout, and installs that
//   FOGA_TARBALL=foga-0.1.0.tgz npx mocha test/long/newcomers.long.ts    installs this one
//   FOGA_BIN=bin/foga.ts npx mocha test/long/newcomers.long.ts -g seller the seller alone, on this command
//
// They differ from a reader in having free ports, a compiler from npm, and a stand-in for Sourcify.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { http } from "viem";
import manifest from "../../package.json" with { type: "json" };
import { blocksOf, commandsOf } from "../docs/pages.ts";
import { openTerminal } from "../docs/terminal.ts";
import { stepsOf, takeStep } from "../docs/tutorial.ts";
import { startSourcify } from "../doctor/sourcify.ts";
import { packInto, USERS_PATH } from "../package/tarball.ts";
import { tutorialReader } from "../skills/tutorial.ts";
import { scratchDir } from "../support/files.ts";
import { freePort } from "../support/project.ts";

let packed = process.env.FOGA_TARBALL && resolve(process.env.FOGA_TARBALL);
const tarball = () => (packed ??= packInto(scratchDir()));

/** A Node that FOGA runs on, and npm's cache and settings, though the home is a new one. */
const MACHINE = {
  PATH: dirname(process.execPath) + delimiter + USERS_PATH,
  npm_config_cache: process.env.npm_config_cache ?? join(process.env.HOME, ".npm"),
  npm_config_userconfig: process.env.npm_config_userconfig ?? join(process.env.HOME, ".npmrc"),
  npm_config_prefer_offline: "true",
};

const commandWith = (words, page, heading) => commandsOf(page, heading).find((command) => command.includes(words));

describe("a contract engineer", function () {
  this.timeout(900_000);
  const PAGE = "docs/your-project.md";
  const project = scratchDir();
  let terminal, chainUrl, served, apiKey;

  before(async () => {
    const [chainPort, nodePort, forkPort] = [await freePort(), await freePort(), await freePort()];
    chainUrl = `http://127.0.0.1:${chainPort}`;
    const build = { version: manifest.dependencies.solc, path: fileURLToPath(import.meta.resolve("solc/soljson.js")) };
    const own = {
      solidity: { profiles: { default: build, production: build } },
      networks: { localhost: { type: "http", url: chainUrl } },
    };
    const fill = {
      8545: chainPort,
      8546: forkPort,
      8787: nodePort,
      "/path/to/foga-0.1.0.tgz": `"${tarball()}"`,
      'solidity: "0.8.28"': `...${JSON.stringify(own)}`,
      "https://...": chainUrl,
      "npx hardhat node  ": `npx hardhat node --hostname 127.0.0.1 --port ${chainPort}`,
      "node serve": `node serve --listen 127.0.0.1:${nodePort}`,
      // What npx would start, so that a signal reaches it.
      "npx hardhat": "node_modules/.bin/hardhat",
    };
    terminal = openTerminal({ cwd: project, env: MACHINE, fill });

    const { hardhat, "@types/node": nodeTypes } = manifest.devDependencies;
    const devDependencies = { hardhat, "@types/node": nodeTypes, typescript: "~6.0.3" };
    writeFileSync(join(project, "package.json"), JSON.stringify({ name: "mine", type: "module", devDependencies }));
  });
  after(() => terminal.close());

  /** As the plugin's page says to read the rest of the manual. */
  const inProject = (command) => command.replace(/^foga /, "npx hardhat ");
  const ofCell = (command) => inProject(command).replace(/( +#.*)?$/, " --cell cell/cell.config.json");

  for (const [heading, steps] of Map.groupBy(stepsOf(PAGE), (step) => step.heading)) {
    it(`follows "${heading}"`, async () => {
      for (const step of steps) {
        const result = await takeStep(terminal, project, step);
        if (step.body.includes("node serve")) served = result;
        if (step.body.includes("key new")) apiKey = result.trim();
      }
    });
  }

  it("acts on that fork with the cell's own key, and the real chain stays as it was", async () => {
    const head = () => http(chainUrl)({}).request({ method: "eth_blockNumber" });
    const before = await head();
    const call = `curl http://127.0.0.1:8787/api/aid_heartbeat -H "Authorization: Bearer ${apiKey}" --json {}`;
    assert.equal(JSON.parse(await terminal.run(call)).ok, true);
    assert.equal(await head(), before);
    assert.doesNotMatch((await served.stop()).stderr, /"level":"(warn|error)"/);
  });

  it("works with the cell on a fork that stays up, whose key does not open the real cell", async () => {
    const [fork, serve, key, heartbeat] = commandsOf("docs/public-chains.md", "Forks").slice(-4);
    await terminal.start(inProject(fork.replace("node", "node --hostname 127.0.0.1")), "Started HTTP");
    await terminal.start(ofCell(serve), "is served at");
    const rehearsal = (await terminal.run(ofCell(key))).trim();
    assert.match(await terminal.run(ofCell(heartbeat)), /ACTIVE/);

    const jobs = `curl http://127.0.0.1:8787/api/operation_list -H "Authorization: Bearer ${rehearsal}"`;
    assert.equal(JSON.parse(await terminal.run(jobs)).ok, true);
    assert.doesNotMatch(await terminal.run(ofCell(commandWith("key list", "docs/http.md"))), /rehearsal/);
  });

  it("has a server that compiles what it is sent accept a contract's source", async () => {
    const { request } = http(chainUrl)({});
    const sourcify = await startSourcify((method, ...params) => request({ method, params }));
    await terminal.run(`${commandWith("world verify", PAGE)} --server ${sourcify.url}`).finally(sourcify.stop);
    assert.deepEqual([...sourcify.verified.values()], [{ name: "HashlockVerifier", constructorArguments: "0x" }]);
  });

  it("finds the types of all that it wrote, and of each package that FOGA's types name", async () => {
    writeFileSync(join(project, "scripts/zk.ts"), 'export * from "foga/zk";\n');
    const tsc = "npx tsc --noEmit --strict --module node20 --types node *.ts scripts/*.ts ignition/modules/*.ts";
    await terminal.run(`${tsc} --skipLibCheck`);
    assert.doesNotMatch((await terminal.attempt(tsc)).stdout, /^node_modules\/foga\/.* TS(2307|7016):/m);
  });
});

describe("a seller of a skill", function () {
  this.timeout(900_000);
  const clients = [];
  let reader, steps, overStdio, overHttp;
  const stepWith = (words) => steps.find(({ body }) => body.includes(words));

  async function installGlobally() {
    const prefix = scratchDir();
    const fill = { "./foga-0.1.0.tgz": `"${tarball()}"` };
    const installer = openTerminal({ env: { ...MACHINE, npm_config_prefix: prefix }, fill });
    await installer.run(commandWith("--global", "docs/package.md"));
    return { PATH: join(prefix, "bin") + delimiter + MACHINE.PATH };
  }

  before(async () => {
    reader = await tutorialReader(process.env.FOGA_BIN ? {} : await installGlobally());
  });
  after(async () => {
    for (const client of clients) await client.close();
    await reader.terminal.close();
  });

  /** Connects as a desktop client does with these settings, and gives a way to call tools. */
  async function connect(settings) {
    const { url, headers, command, args } = JSON.parse(settings).mcpServers.foga;
    const client = new Client({ name: "newcomer", version: "1.0.0" });
    clients.push(client);
    await client.connect(
      url
        ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
        : new StdioClientTransport({ command, args, cwd: "/", env: { HOME: reader.terminal.home }, stderr: "ignore" }),
    );
    return async (name, input = {}) => {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
      assert.ok(!isError, content[0].text);
      return structuredContent;
    };
  }

  const factorsBy = async (call, number) =>
    (await call("skill_run", { skill: "factor", input: { number } })).output.report.factors;

  it("follows the tutorial, to a tender that is paid", async () => {
    steps = await reader.follow();
  });

  it("runs the skill from the official MCP client, with the settings that the quickstart printed", async () => {
    const [printed] = /\{"mcpServers".*/.exec(stepWith("quickstart").result.output.stdout);
    overStdio = await connect(printed);
    assert.deepEqual(await factorsBy(overStdio, 91), [7, 13]);
  });

  it("does so over HTTP, with a new key in the manual's settings", async () => {
    const key = (await reader.terminal.run(commandWith("key new", "docs/agents.md"))).trim();
    const { body } = blocksOf("docs/agents.md").find(
      ({ heading, language }) => heading === "Over HTTP" && language === "json",
    );
    overHttp = await connect(reader.terminal.filled(body).replace("<key>", key));
    assert.deepEqual(await factorsBy(overHttp, 77), [7, 11]);
  });

  it("restarts the node, which takes the tender that came meanwhile and knows its client", async () => {
    const node = stepWith("node run");
    assert.equal((await node.result.interrupt()).code, 0);
    await reader.terminal.run(stepWith("tender_post").body.replace("600851475143", "1001"));
    // A listing comes from the head that its process has followed to, which can be a moment old.
    const open = async () => (await overStdio("tender_list")).tenders.map(({ tokenId }) => tokenId);
    for (let tries = 0; tries < 20 && (await open()).length === 0; tries++) await sleep(500);
    assert.deepEqual(await open(), ["2"]);

    await takeStep(reader.terminal, reader.folder, node);
    await reader.untilPaid(2);
    assert.equal((await overHttp("tender_inspect", { tokenId: "2" })).completions, "1");
    assert.match(await reader.terminal.run("foga cell earnings"), /factor +ETH +0\.002 /);
  });
});
