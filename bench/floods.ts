// What `flood.ts` sends to its node. Each client has an address of its own, as a proxy on the same machine would tell it.

import { setMaxListeners } from "node:events";
import { type ClientRequest, globalAgent, type RequestOptions, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

/** An HTTP status, or the code of what ended the connection. */
export type Answer = { status: number | string; ms: number };

export type Flood = {
  name: string;
  refusal?: number;
  prepare?(url: string): Promise<void>;
  send(url: string, ending: AbortSignal): Promise<Answer[]>;
};

const RATE_LIMIT_A_SECOND = 1;
const MAX_BODY_BYTES = 256 * 1024;
const PATHS = ["/api/tender_list", "/mcp", "/a2a"];
const OVERSIZED = Buffer.alloc(40 * MAX_BODY_BYTES, " ");
const DEEP = Buffer.from("[".repeat(MAX_BODY_BYTES / 2) + "]".repeat(MAX_BODY_BYTES / 2));

let clients = 0;
const newClient = () => {
  clients++;
  return { "x-forwarded-for": `10.${clients >> 16}.${(clients >> 8) & 255}.${clients & 255}` };
};

function ask(url: string, options: RequestOptions, write: (outgoing: ClientRequest) => void): Promise<Answer> {
  const start = performance.now();
  const { promise, resolve } = Promise.withResolvers<Answer>();
  const end = (status: Answer["status"]) => resolve({ status, ms: performance.now() - start });
  const outgoing = request(url, { agent: false, ...options });
  outgoing.on("response", (response) => response.resume().on("close", () => end(response.statusCode ?? 0)));
  outgoing.on("error", ({ code }: NodeJS.ErrnoException) => end(String(code)));
  write(outgoing);
  return promise;
}

const postOf = (serial: number, headers: object = {}): RequestOptions => ({
  method: "POST",
  path: PATHS[serial % PATHS.length],
  headers: { ...newClient(), "content-type": "application/json", ...headers },
});

/** Begins calls on time, however slowly the earlier ones are answered. */
async function atRate(perSecond: number, ending: AbortSignal, call: (serial: number) => Promise<Answer>) {
  const start = performance.now();
  const answers: Promise<Answer>[] = [];
  while (!ending.aborted) {
    while (answers.length < ((performance.now() - start) / 1000) * perSecond) answers.push(call(answers.length));
    await sleep(10);
  }
  return Promise.all(answers);
}

export const ordinaryCalls = (url: string, ending: AbortSignal) =>
  atRate(10, ending, () => ask(url, postOf(0), (outgoing) => outgoing.end('{"limit":5}')));

const HASTY = Array.from({ length: 50 }, newClient);
const askHastily = (url: string, serial: number) =>
  ask(url, { agent: globalAgent, path: PATHS[0], headers: HASTY[serial % HASTY.length] }, (outgoing) => outgoing.end());

export const FLOODS: Flood[] = [
  {
    name: "50 clients at ten times the rate limit",
    refusal: 429,
    // A new client may send a minute's requests at once, and what is measured is what follows.
    async prepare(url) {
      for (let serial = 0; serial < HASTY.length * 60 * RATE_LIMIT_A_SECOND; serial++) await askHastily(url, serial);
    },
    send: (url, ending) => atRate(HASTY.length * 10 * RATE_LIMIT_A_SECOND, ending, (serial) => askHastily(url, serial)),
  },
  {
    name: "50 bodies of 10 MB a second",
    refusal: 413,
    send: (url, ending) =>
      atRate(50, ending, (serial) => {
        const length = serial % 2 ? { "transfer-encoding": "chunked" } : {};
        return ask(url, postOf(serial, length), (outgoing) => outgoing.end(OVERSIZED));
      }),
  },
  {
    name: "50 bodies a second that nest 131,072 deep",
    refusal: 400,
    send: (url, ending) => atRate(50, ending, (serial) => ask(url, postOf(serial), (outgoing) => outgoing.end(DEEP))),
  },
  {
    name: "500 uploads a second that stall before their last byte",
    send(url, ending) {
      setMaxListeners(0, ending);
      return atRate(500, ending, (serial) => {
        const options = { ...postOf(serial, { "content-length": DEEP.length }), signal: ending };
        return ask(url, options, (outgoing) => outgoing.write(DEEP.subarray(1)));
      });
    },
  },
  {
    name: "1,000 silent connections a second",
    send(url, ending) {
      setMaxListeners(0, ending);
      return atRate(1000, ending, () => ask(url, { signal: ending }, () => {}));
    },
  },
];
