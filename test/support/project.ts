import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { http } from "viem";
import { scratchDir } from "./files.ts";
import { PLUGIN } from "./program.ts";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
const HARDHAT = join(REPOSITORY, "node_modules/hardhat/dist/src/cli.js");
const QUICK_HARDHAT = join(REPOSITORY, "test/support/quick-hardhat.ts");

let nextPort = 11_000 + (process.pid % 200) * 100;

/** A port for another process to take. It lies below those that the system hands out, so it stays free meanwhile. */
export async function freePort() {
  const port = nextPort++;
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if (error.code === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(server.close(), "close");
  return port;
}

/** A test that fails halfway leaves these running. */
const children = new Set();
process.prependListener("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** Starts Node on a script, and gathers what it prints. */
export const startProcess = (args, cwd, env) => startProgram(process.execPath, args, cwd, env);

export function startProgram(program, args, cwd, env = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, NO_COLOR: "1", ...env } });
  children.add(child.on("exit", () => children.delete(child)));
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (output[stream] += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));

  /** Resolves, with a way to stop it, once a command that keeps running has printed this. */
  async function ready(text) {
    const early = ended.then((result) => assert.fail(`it ended early: ${JSON.stringify(result)}`));
    while (!output.stdout.includes(text)) await Promise.race([once(child.stdout, "data"), early]);
    early.catch(() => {});
    return { output, stop: () => child.kill() && ended, interrupt: () => child.kill("SIGINT") && ended };
  }
  return { pid: child.pid, ended, ready };
}

/**
 * This project's configuration in a folder of its own, so that commands leave their files there.
 * Its `localhost` network is on a free port, where `startNode` runs `hardhat node`.
 */
export async function scratchProject() {
  const root = scratchDir();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;

  mkdirSync(join(root, "ignition"));
  for (const path of ["node_modules", "ignition/modules"])
    symlinkSync(join(REPOSITORY, path), join(root, path), "junction");
  writeFileSync(join(root, "package.json"), '{ "name": "scratch", "version": "0.0.0", "type": "module" }');
  writeFileSync(
    join(root, "hardhat.config.ts"),
    `import config from "${pathToFileURL(join(REPOSITORY, "hardhat.config.ts"))}";
     const plugins = process.env.PLUGIN ? [(await import(process.env.PLUGIN)).default, ...config.plugins.slice(1)] : config.plugins;
     export default { ...config, plugins, networks: { localhost: { type: "http", url: process.env.URL ?? "${url}" } } };`,
  );

  // Ignition loads the project's modules, which are the sources', and they are known only to the sources' plugin.
  const pluginFor = ([task]) => (task === "ignition" ? "" : pathToFileURL(PLUGIN).href);
  const start = (args, env) => startProcess([QUICK_HARDHAT, ...args], root, { PLUGIN: pluginFor(args), ...env });
  const hardhat = (args, env) => start(args, env).ended;
  const { request } = http(url, { retryCount: 0 })({});

  return {
    root,
    url,
    port,
    start,
    hardhat,
    /** Through Hardhat's own launcher and on the sources, exactly as `npx hardhat` runs it. */
    stockHardhat: (args, env) => startProcess([HARDHAT, ...args], root, env).ended,
    startNode: () => start(["node", "--hostname", "127.0.0.1", "--port", String(port)]).ready("Started HTTP"),
    rpc: (method, ...params) => request({ method, params }),
    read: (path) => JSON.parse(readFileSync(join(root, path), "utf8")),

    /** Runs a command with --json, which must succeed, and gives its document. */
    async json(args) {
      const { code, stdout, stderr } = await hardhat([...args, "--json"]);
      assert.equal(code, 0, stderr);
      return JSON.parse(stdout);
    },
  };
}

/** Asserts that a command refused in two lines, a sentence and the next step, and so without a stack trace. */
export function assertRefused({ code, stderr }, sentence, next) {
  const lines = stderr.trimEnd().split("\n");
  assert.deepEqual([code, lines.length], [1, 2], stderr);
  assert.match(lines[0], sentence);
  assert.match(lines[1], next);
}
