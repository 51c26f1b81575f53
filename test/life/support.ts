import assert from "node:assert/strict";
import { FogaError } from "../../core/errors.ts";
import { draftCell } from "../support/cell.ts";

let first;

/** One chain and world for all of these tests. Each cell on it has keys of its own. */
export function sharedWorld() {
  first ??= draftCell();
  return first;
}

export const draft = async (config) => draftCell({ config, on: await sharedWorld() });

export const nonceOf = async ({ chain }, address) =>
  Number(await chain.rpc("eth_getTransactionCount", address, "latest"));

/** The chain as a public one would show itself: it has no development methods, and blocks keep coming. */
export const asPublic = ({ provider }) => ({
  async request(request) {
    if (/^(hardhat|evm)_/.test(request.method)) throw new Error(`the method ${request.method} does not exist`);
    const result = await provider.request(request);
    if (request.method === "eth_sendRawTransaction") await provider.request({ method: "evm_mine", params: [] });
    return result;
  },
  name: "public",
});

/** Runs `work` until it ends, cutting its endpoint off just after each transaction that it sends. */
export async function interruptedAtEachStep({ provider }, work) {
  for (let interruptions = 0; interruptions < 30; interruptions++) {
    let isCut = false;
    async function request({ method, params }) {
      if (isCut) throw new Error("this method is not available");
      isCut = method === "eth_sendRawTransaction";
      return provider.request({ method, params });
    }
    try {
      return { result: await work([{ name: "flaky", request }]), interruptions };
    } catch (error) {
      if (!isCut || !(error instanceof FogaError)) throw error;
    }
  }
  assert.fail("the work never ended");
}

/** Asserts a refusal that a person can act on, and gives it. */
export async function refusal(attempt, message, next = /./) {
  const error = await attempt.then(
    () => assert.fail(`expected a refusal like ${message}`),
    (thrown) => (thrown instanceof FogaError ? thrown : Promise.reject(thrown)),
  );
  assert.match(error.message, message);
  assert.match(error.next, next);
  return error;
}
