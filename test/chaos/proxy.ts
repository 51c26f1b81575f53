import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { keccak256, numberToHex } from "viem";
import { listening } from "../support/http.ts";

const SILENCE_MS = 60;
const BLOCK_READS = ["eth_call", "eth_estimateGas", "eth_getBalance", "eth_getCode", "eth_getTransactionCount"];

const refuse = (message) => Promise.reject(new Error(message));

/** The answer of a node that has the chain only as far as `head`, and nothing in its pool. */
async function behind(head, ask, method, params) {
  const lacks = (block) => Number(block) > head;
  if (method === "eth_blockNumber") return numberToHex(head);
  if (method === "eth_getBlockByNumber" && lacks(params[0])) return null;
  if (BLOCK_READS.includes(method) && lacks(params[1])) return refuse("header not found");
  if (method === "eth_getTransactionCount" && params[1] === "pending") return ask(method, params[0], numberToHex(head));
  if (method === "eth_getLogs" && params[0].blockHash) {
    if (lacks((await ask("eth_getBlockByHash", params[0].blockHash, false)).number)) return refuse("unknown block");
  }

  const answer = await ask(method, ...params);
  if (method === "eth_getLogs") return answer.filter(({ blockNumber }) => !lacks(blockNumber));
  const isOfTransaction = method === "eth_getTransactionReceipt" || method === "eth_getTransactionByHash";
  return isOfTransaction && lacks(answer?.blockNumber ?? Infinity) ? null : answer;
}

/** What a public node says, where the local one differs. */
async function asPublicNode(ask, method, [first]) {
  if (method === "hardhat_metadata") await refuse("the method hardhat_metadata does not exist");
  if (method !== "eth_getLogs" || !first.blockHash) return;
  if ((await ask("eth_getBlockByHash", first.blockHash, false)) === null) await refuse("unknown block");
}

/**
 * A JSON-RPC server on loopback before the miner's chain. Its `weather` is `{ fault, odds }`: each request meets that
 * fault with those odds. `onRequest` is told of every request and its fault.
 */
export async function startProxy(miner, dice, onRequest) {
  const proxy = { weather: { fault: "none", odds: 0 } };

  function answer({ method, params = [] }, { fault, blocks, stalledAt }) {
    return miner.consult(async (ask) => {
      await asPublicNode(ask, method, params);
      if (fault === "lag") return behind(miner.head - blocks, ask, method, params);
      if (fault === "stall") return behind(Math.min(stalledAt, miner.head), ask, method, params);
      if (fault === "swallow" && method === "eth_sendRawTransaction") return keccak256(params[0]);
      if (fault === "narrow" && method === "eth_getLogs" && params[0].toBlock - params[0].fromBlock > 1) {
        return refuse("block range is too wide");
      }
      return ask(method, ...params);
    });
  }

  const server = createServer(async (request, response) => {
    const call = await json(request).catch(() => undefined);
    if (call === undefined) return;
    const met = dice.chance(proxy.weather.odds) ? proxy.weather : { fault: "none" };
    onRequest(met.fault);

    if (met.fault === "outage") return response.writeHead(502).end("Bad Gateway");
    if (met.fault === "rate limit") return response.writeHead(429).end("Too Many Requests");
    if (met.fault === "empty reply") return response.setHeader("content-type", "application/json").end("{}");
    // The gateway gives up, and the request still reaches the chain afterwards.
    if (met.fault === "timeout") await sleep(SILENCE_MS).then(() => response.writeHead(504).end("Gateway Timeout"));
    if (met.fault === "timeout" || met.fault === "delay") await sleep(SILENCE_MS);

    const outcome = await answer(call, met).then(
      (result) => ({ result }),
      ({ code = -32000, message, data }) => ({ error: { code, message, data } }),
    );
    if (met.fault === "lost reply") return response.destroy();
    if (response.headersSent) return;
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ jsonrpc: "2.0", id: call.id, ...outcome }));
  });
  return Object.assign(proxy, await listening(server));
}
