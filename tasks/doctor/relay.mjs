// Runs the doctor's probe where the chain can be reached. It needs this file and Node 18 or later, and only reads.
//
//   FOGA_RPC_URL=https://... node relay.mjs probe.json > results.json
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

const READS = ["eth_chainId", "eth_blockNumber", "eth_getCode", "eth_call"];
const AT_ONCE = 4;
const RETRIES = 4;

/** @typedef {{ key: string, method: string, params: unknown[] }} Request */
/** @typedef {{ result?: string, error?: { code?: number, message: string, data?: unknown } }} Answer */

/** @type {(sentence: string) => never} */
const stop = (sentence) => {
  console.error(sentence);
  process.exit(1);
};

const [path, rpc = process.env.FOGA_RPC_URL ?? ""] = process.argv.slice(2);
if (!path || !/^https?:\/\/\S+$/.test(rpc.trim()) || !URL.canParse(rpc.trim())) {
  stop("Usage: node relay.mjs PROBE [URL] > RESULTS. The endpoint's URL may instead be in FOGA_RPC_URL.");
}

/** @type {{ schema: string, worldId: string, requests: Request[] }} */
const plan = await readFile(path, "utf8")
  .then((text) => JSON.parse(text.trim()))
  .catch(() => stop(`${path} cannot be read as JSON.`));
if (plan?.schema !== "foga.probe/1") stop(`${path} is not a probe. Make one with \`doctor --export-probe\`.`);
if (!plan.requests.every(({ method }) => READS.includes(method))) stop(`${path} asks for more than ${READS}.`);

// A provider's key sits in the user, path or query of its URL. An endpoint's error may quote any of them.
const url = new URL(rpc.trim());
const login = [url.username, url.password].map(decodeURIComponent);
const secrets = [...login, ...url.pathname.split("/"), ...url.searchParams.values()].filter(({ length }) => length > 3);
const headers = {
  "content-type": "application/json",
  ...(login.some(Boolean) && { authorization: `Basic ${Buffer.from(login.join(":")).toString("base64")}` }),
};
url.username = url.password = "";

/** @type {(method: string, params: unknown[]) => Promise<Answer>} */
async function askOnce(method, params) {
  try {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(30_000) });
    const { result, error } = /** @type {Answer} */ (await response.json().catch(() => ({})));
    if (typeof result === "string") return { result };
    const said = JSON.stringify({ message: `HTTP ${response.status}, and no result`, ...error });
    return { error: JSON.parse(secrets.reduce((text, secret) => text.replaceAll(secret, "..."), said)) };
  } catch {
    return { error: { message: "the endpoint did not answer" } };
  }
}

/** A revert is the chain's answer. Any other error may be a rate limit or a node that lags. */
async function ask(/** @type {string} */ method, /** @type {unknown[]} */ params) {
  for (let retries = 0; ; retries++) {
    const answer = await askOnce(method, params);
    if (!answer.error || retries === RETRIES || /revert|invalid opcode/i.test(answer.error.message)) return answer;
    await sleep(250 * 2 ** retries);
  }
}

const at = new Date().toISOString();
const head = await ask("eth_blockNumber", []);
if (head.error) stop(`${url.host} failed: ${JSON.stringify(head.error.message)}.`);

/** @type {Record<string, Answer>} */
const results = {};
const waiting = plan.requests.values();
console.error(`Asking ${url.host} ${plan.requests.length} questions about block ${Number(head.result)}...`);

async function work() {
  for (const { key, method, params } of waiting) {
    const atHead = params.map((param) => (param === "latest" ? head.result : param));
    results[key] = method === "eth_blockNumber" ? head : await ask(method, atHead);
  }
}
await Promise.all(Array.from({ length: AT_ONCE }, work));

console.log(JSON.stringify({ schema: "foga.probe-results/1", worldId: plan.worldId, at, rpc: url.host, results }));
