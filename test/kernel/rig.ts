import { numberToHex } from "viem";
import { transfer } from "../../core/chain/call.ts";
import { openChain } from "../../core/chain/chain.ts";
import { createSender } from "../../core/sender/sender.ts";
import { IN_MEMORY } from "../../core/store/sqlite.ts";
import { openStore } from "../../core/store/store.ts";
import { startChain } from "../support/chain.ts";
import { storeFor } from "../support/postgres.ts";

export const QUICK = { pollMs: 2, clockPollMs: 2, firstRetryMs: 1, lagMs: 60, receiptMs: 60_000, finalDepth: 4n };
export const PAYEE = "0x000000000000000000000000000000000000bEEF";

/** An error as a node would send it. */
export const nodeError = (message, more = {}) => Object.assign(new Error(message), { code: -32000, ...more });

/** An endpoint before a real chain, whose answer to any method a test can take over. */
export function tamperable(endpoint, name = "under test") {
  const handlers = new Map();
  const asked = [];
  return {
    name,
    asked,
    /** `handler(params, pass)` answers `method` from now on; `pass()` gives the chain's own answer. */
    on: (method, handler) => handlers.set(method, handler),
    off: (method) => handlers.delete(method),
    count: (method) => asked.filter((request) => request.method === method).length,
    async request(request) {
      asked.push(request);
      const pass = (params = request.params) => endpoint.request({ ...request, params });
      return handlers.has(request.method) ? handlers.get(request.method)(request.params, pass) : pass();
    },
  };
}

/** A real chain, a real store, and as many lives of a sender over them as a test needs. */
export async function startRig({ path } = {}) {
  const node = await startChain();
  const endpoint = tamperable(node.endpoint);
  const whole = await openStore(path ?? (await storeFor(IN_MEMORY)));
  const store = whole.cell("test");
  const { account } = node.wallets[1];

  async function boot({ pace = {}, ...options } = {}) {
    const chain = await openChain({ endpoints: [endpoint], pace: { ...QUICK, ...pace }, note: store.journal.append });
    const sender = createSender({ chain, store, ...options });
    const pay = (key, value = 1n, more = {}) =>
      sender.send({ keys: [key], account, call: transfer(PAYEE, value), ...more });
    return { chain, sender, pay };
  }

  return {
    node,
    endpoint,
    store,
    account,
    boot,
    close: whole.close,
    paid: () => node.reader.balance(PAYEE),
    events: async () => (await store.journal.entries()).map(({ event }) => event),
    holdMining: () => node.rpc("evm_setAutomine", false),
    mine: (blocks = 1) => node.rpc("hardhat_mine", numberToHex(blocks)),

    /** Stops a payment dead at one of the sender's two hooks, as a crash would. */
    async crash(hook, key) {
      const crash = new Error("crash");
      const { pay } = await boot({
        [hook]: () => {
          throw crash;
        },
      });
      await pay(key).then(
        () => Promise.reject(new Error("it did not crash")),
        (error) => error === crash || Promise.reject(error),
      );
      return store.operations.find(key);
    },
  };
}
