import { fork } from "node:child_process";
import { once } from "node:events";
import { StatementSync } from "node:sqlite";
import { privateKeyToAccount } from "viem/accounts";
import { EndpointError } from "../../core/chain/endpoints.ts";
import { FEATURES } from "../../features/index.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { endpointAt } from "../../node/endpoints.ts";
import { openCell } from "../../node/open.ts";
import { startNode } from "../../node/run.ts";

/** A public chain's pace, much faster. */
export const PACE = { pollMs: 20, retries: 2, firstRetryMs: 5, lagMs: 150, receiptMs: 400, finalDepth: 6n };
const CALLER = { id: "key:client", entrance: "http", level: "act", visibility: "caller" };

/** Opens the cell and starts its node. As under a service manager, a start that the endpoints spoil is tried again. */
export async function live({ configPath, key, endpoints }) {
  const keys = { operator: privateKeyToAccount(key) };
  for (;;) {
    const cell = await openCell({ configPath, keys, features: FEATURES, endpoints, pace: PACE }).catch((error) => {
      if (!(error instanceof EndpointError) && !/does not answer/.test(error.message)) throw error;
    });
    if (cell === undefined) continue;

    const catalog = createCatalog(cell, FEATURES);
    const { stop } = await startNode({ catalog, features: FEATURES });
    return { cell, stop, invoke: (name, input) => catalog.invoke(name, input, CALLER) };
  }
}

/** A node in this process. Its death cuts it off from the network and the store at once, even between two statements. */
export async function lifeInProcess({ urls, ...options }) {
  const death = Promise.withResolvers();
  const never = new Promise(() => {});
  let isDead = false;
  let statementsLeft = Infinity;

  const endpoints = urls.map(endpointAt).map(({ name, request }) => ({
    name,
    request: (call) => (isDead ? never : request(call).finally(() => isDead && never)),
  }));
  const { cell, stop, invoke } = await live({ ...options, endpoints });

  const { run, all } = StatementSync.prototype;
  const counted = (execute) =>
    function (...values) {
      if (statementsLeft-- <= 0) die();
      if (isDead) throw new Error("The node is dead.");
      return execute.apply(this, values);
    };
  Object.assign(StatementSync.prototype, { run: counted(run), all: counted(all) });

  function die() {
    if (isDead) return;
    isDead = true;
    stop().catch(() => {});
    cell.store.db.destroy().then(() => {
      cell.store.claims.releaseAll();
      Object.assign(StatementSync.prototype, { run, all });
      death.resolve();
    });
  }

  return {
    invoke: (name, input) =>
      Promise.race([death.promise, invoke(name, input).catch((error) => (isDead ? undefined : Promise.reject(error)))]),

    /** After that many more statements, or when `soon` has come. */
    async kill(statements = 0, soon = undefined) {
      statementsLeft = statements;
      await Promise.race([death.promise, soon]);
      die();
      await death.promise;
    },
  };
}

/** A node in a process of its own, on the endpoints in the cell's file. It dies by SIGKILL. */
export async function lifeInChild({ configPath, key }) {
  const child = fork(new URL("./child.ts", import.meta.url), [configPath, key], { execArgv: [] });
  const exited = once(child, "exit");
  const ended = exited.then(([code, signal]) => {
    if (signal !== "SIGKILL") throw new Error(`The node ended by itself, with code ${code}.`);
  });
  await Promise.race([once(child, "message"), ended]);

  const answers = [];
  child.on("message", ({ id, answer }) => answers[id](answer));
  return {
    invoke(name, input) {
      const answered = new Promise((resolve) => child.send({ id: answers.push(resolve) - 1, name, input }, () => {}));
      return Promise.race([answered, ended]);
    },
    async kill() {
      child.kill("SIGKILL");
      await ended;
    },
  };
}
