/**
 * Installs the package as a user would, in a folder whose path has a space, and uses it.
 *
 *   npm run check:package            from the tarball of `npm pack`
 *   npm run check:package -- --git   from this repository's git URL, as committed
 */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { VERSION } from "../../core/version.ts";
import { packInto, USERS_PATH } from "./tarball.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const NEVER_SHIPPED = /\.(key|sqlite.*|zkey|env|test\.\w+)$|(?<!\.d)\.ts$|(^|[\\/])(mocks[\\/]|test[\\/]|wallet\.json)/;

const { values: flags } = parseArgs({ options: { git: { type: "boolean" } } });
const scratch = mkdtempSync(join(tmpdir(), "foga package "));
const [project, empty] = [join(scratch, "my project"), join(scratch, "empty folder")];
const installed = join(project, "node_modules/foga");
const env = { ...process.env, FOGA_HOME: join(scratch, "home"), NO_COLOR: "1", PATH: USERS_PATH };

function run(cwd: string, command: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, `${command} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`);
  return stdout;
}

const foga = (...args: string[]) => run(empty, join(project, "node_modules/.bin/foga"), ...args);
const inProject = (script: string, ...args: string[]) => run(project, process.execPath, script, ...args);

function step(title: string, work: () => void): void {
  const began = performance.now();
  work();
  console.log(`ok  ${title} (${((performance.now() - began) / 1000).toFixed(1)} s)`);
}

function write(files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), text);
  }
}

const shippedFiles = () =>
  globSync("**/{*,.*}", { cwd: installed, exclude: ["node_modules"] })
    .filter((file) => statSync(join(installed, file)).isFile())
    .sort();

const digestOfPackage = () =>
  shippedFiles()
    .reduce((hash, file) => hash.update(file).update(readFileSync(join(installed, file))), createHash("sha256"))
    .digest("hex");

function checkCommand(): void {
  step("it holds no key, store, test, mock or TypeScript source, and its text is LF (NODE-47, FF-48)", () => {
    const files = shippedFiles();
    const hasCr = (file: string) => !file.endsWith(".png") && readFileSync(join(installed, file)).includes("\r\n");
    assert(files.includes(join("dist/skills/foga-probe/main.js")));
    assert.deepEqual(
      files.filter((file) => NEVER_SHIPPED.test(file) || hasCr(file)),
      [],
    );
  });
  step("each linked file loads, also those that only a model, a peer or a payment would bring in", () => {
    const chunks = globSync("dist/chunks/*.js", { cwd: installed }).map((file) => pathToFileURL(join(installed, file)));
    assert(chunks.length > 0);
    write({ "load.js": chunks.map((url) => `await import(${JSON.stringify(url)});`).join("\n") });
    inProject("load.js");
  });
  step("foga --version", () => assert.equal(foga("--version").trim(), VERSION));
  step("foga quickstart --exit: a birth, both skills run, and every entrance (NODE-47, FF-44)", () => {
    const { tenders } = JSON.parse(foga("quickstart", "--exit", "--json", "--port", "0", "--listen", "127.0.0.1:0"));
    assert.equal(tenders.length, 2);
  });
  step("foga genesis, with its proofs and its report", () => {
    const { summary } = JSON.parse(foga("genesis", "--json"));
    assert(summary.passed > 0 && summary.failed === 0 && summary.skipped === 0, JSON.stringify(summary));
    assert(existsSync(join(empty, ".foga/default/genesis.html")));
  });
}

/** A project with a contract of its own, which it deploys beside the world on a chain that it serves. */
function checkPlugin(): void {
  const solc = JSON.stringify(fileURLToPath(import.meta.resolve("solc/soljson.js")));
  write({
    "hardhat.config.ts": `
      import foga from "foga/plugin";
      import { defineConfig } from "hardhat/config";
      const build = { version: "0.8.39", path: ${solc} };
      export default defineConfig({
        plugins: [foga],
        solidity: { profiles: { default: build, production: build } },
        networks: { own: { type: "http", url: process.env.OWN_URL ?? "http://127.0.0.1:0" } },
      });`,
    "contracts/Board.sol": `
      // SPDX-License-Identifier: Apache-2.0
      pragma solidity ^0.8.28;
      import {CodeStore} from "foga/contracts/lib/CodeStore.sol";
      contract Board {
        address public immutable tenders;
        constructor(address token) { tenders = token; }
      }`,
    "ignition/modules/Board.ts": `
      import { buildModule } from "@nomicfoundation/ignition-core";
      import World from "foga/world";
      export default buildModule("Board", (m) => ({ board: m.contract("Board", [m.useModule(World)["8414/TaskToken"]]) }));`,
    "use.ts": `
      import { execFile } from "node:child_process";
      import { promisify } from "node:util";
      import { connectWorld, endpointAt, openChain, readBook } from "foga";
      import { readTender } from "foga/erc-8414";
      import hre from "hardhat";
      const server = await hre.network.createServer(undefined, "127.0.0.1", 0);
      const url = \`http://127.0.0.1:\${(await server.listen()).port}\`;
      const deploy = ["node_modules/.bin/hardhat", "ignition", "deploy", "ignition/modules/Board.ts", "--network", "own"];
      await promisify(execFile)(process.execPath, deploy, { env: { ...process.env, OWN_URL: url } });

      const book = await readBook("deployments/own.json");
      if (book === undefined) throw new Error("The deployment left no address book.");
      const { tenders } = connectWorld(book, (await openChain({ endpoints: [endpointAt(url)] })).reader);
      const held: bigint = await tenders.token.read("balanceOf", [tenders.token.address]);
      if (readTender !== (await import("foga")).readTender) throw new Error("The entries share no code.");
      // @ts-expect-error The contracts' types came with the package.
      () => tenders.token.read("noSuchFunction");
      console.log(\`held \${held}\`);
      await server.close();`,
  });

  step("a Hardhat project deploys its module over World, and reads the books with the library", () => {
    assert.equal(inProject("use.ts").trim(), "held 0");
    assert(existsSync(join(project, "deployments/own/TaskToken.json")));
  });
  step("that project has our tasks", () => {
    assert.match(inProject("node_modules/.bin/hardhat", "wallet", "show"), /operator +0x/i);
  });
  step("that project's code checks against the package's types", () => {
    const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
    const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", ...types];
    inProject(
      join(ROOT, "node_modules/typescript/bin/tsc"),
      ...options,
      ...globSync("{*,ignition/modules/*}.ts", { cwd: project }),
    );
  });
}

try {
  mkdirSync(empty);
  write({ "package.json": '{ "name": "scratch", "private": true, "type": "module" }' });
  step(`install from ${flags.git ? "git" : "the tarball"}`, () => {
    const source = flags.git ? `git+${pathToFileURL(join(ROOT, ".git"))}` : packInto(scratch);
    run(project, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source);
  });

  const before = digestOfPackage();
  checkCommand();
  checkPlugin();
  step("nothing was written inside the package", () => assert.equal(digestOfPackage(), before));
  rmSync(scratch, { recursive: true });
} catch (error) {
  console.error(`${(error as Error).message}\nThe files are kept in ${scratch}.`);
  process.exitCode = 1;
}
