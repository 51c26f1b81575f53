import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { scratchDir } from "../support/files.ts";

/**
 * A program that starts as llama-server does: it names its port, answers 503 once, and wants its key. Its "weights"
 * are GGUF and then JSON, `{ upstream, key }`, and it passes each request on to that scripted model.
 */
export const SERVER = `#!${process.execPath}
const fs = require("node:fs");
const flag = (name) => process.argv[process.argv.indexOf(name) + 1];
const { upstream, key } = JSON.parse(fs.readFileSync(flag("--model"), "utf8").slice(4));
if (!upstream) { console.error("failed to load model"); process.exit(1); }
let looks = 0;
const server = require("node:http").createServer(async (request, response) => {
  if (request.url === "/health") return response.writeHead(looks++ ? 200 : 503).end();
  if (request.url === "/self") return response.end(JSON.stringify({ pid: process.pid, env: Object.keys(process.env) }));
  if (request.headers.authorization !== "Bearer " + process.env.LLAMA_API_KEY) return response.writeHead(401).end();
  const headers = { authorization: "Bearer " + key };
  const answer = await fetch(upstream + request.url, { method: "POST", headers, body: request, duplex: "half" });
  response.writeHead(answer.status, { "content-type": "application/json" }).end(await answer.text());
});
server.listen(Number(flag("--port")), flag("--host"), () => {
  console.error("main: server is listening on http://" + server.address().address + ":" + server.address().port);
});
`;

export const weightsFor = (settings) => Buffer.from(`GGUF${JSON.stringify(settings)}`);
export const digest = (bytes) => hash("sha256", bytes);

export function fileOf(content, path = "file", folder = scratchDir()) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content, { mode: 0o755 });
  return join(folder, path);
}

/** A release of the stand-in. `prepare` may add to its folder, and gives more arguments for tar. */
export function archiveOf(prepare = () => []) {
  const folder = scratchDir();
  fileOf(SERVER, "build/bin/llama-server", folder);
  return execFileSync("tar", ["-czf", "-", ...prepare(folder), "build"], { cwd: folder });
}

/** Serves `files` by name, and counts what is asked for. */
export async function serveFiles() {
  const [files, asked] = [{}, []];
  const server = createServer(({ url }, response) => {
    const name = url.slice(1).split("?")[0];
    asked.push(name);
    response.writeHead(name in files ? 200 : 404).end(files[name]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  function offer(name, bytes) {
    files[name] = bytes;
    return { source: `http://127.0.0.1:${server.address().port}/${name}?token=s3cret`, sha256: digest(bytes) };
  }
  return { files, asked, offer, close: () => server.close().closeAllConnections() };
}
