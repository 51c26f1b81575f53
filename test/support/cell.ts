import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { keccak256, numberToHex, parseEther, stringToHex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { bundleHash } from "../../core/world/bundle.ts";
import { bearCell } from "../../features/birth/birth.ts";
import { newCell } from "../../features/birth/new-cell.ts";
import { FEATURES } from "../../features/index.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { byRole } from "../../node/keys/roles.ts";
import { openCell } from "../../node/open.ts";
import { scratchDir } from "./files.ts";
import { listening } from "./http.ts";
import { storeFor } from "./postgres.ts";
import { startWorld } from "./world.ts";

export const CALLERS = {
  admin: { id: "cli", entrance: "cli", level: "admin", visibility: "operator" },
  agent: { id: "key:agent", entrance: "http", level: "act", visibility: "caller" },
  otherAgent: { id: "key:other", entrance: "http", level: "act", visibility: "caller" },
  builder: { id: "key:builder", entrance: "http", level: "build", visibility: "caller" },
  anonymous: { id: "anonymous", entrance: "http", level: "read", visibility: "public", isAnonymous: true },
};

const isObject = (value) => value?.constructor === Object;

function merged(base, overrides) {
  if (!isObject(base) || !isObject(overrides)) return overrides;
  const changed = Object.entries(overrides).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(changed) };
}

export function editFile(path, overrides) {
  writeFileSync(path, JSON.stringify(merged(JSON.parse(readFileSync(path, "utf8")), overrides), null, 2));
}

/** Puts a provider behind a JSON-RPC server on a free port. */
export async function serveProvider(provider) {
  const server = createServer(async (request, response) => {
    const { id, method, params } = await json(request);
    const answer = await provider.request({ method, params }).then(
      (result) => ({ result }),
      ({ code = -32000, message, data }) => ({ error: { code, message, data } }),
    );
    response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });
  return listening(server);
}

let cells = 0;

/** An unborn cell in a scratch folder, with three keys of its own. `on` is an earlier cell, whose chain it shares. */
export async function draftCell({ config, on } = {}) {
  const { chain, world, book: deployed } = on ?? (await startWorld());
  const book = {
    ...deployed,
    schema: "foga.world/1",
    network: "test",
    chainId: world.chainId,
    firstBlockHash: (await chain.reader.at(0n).block()).hash,
    bundleHash: deployed.bundleHash ?? bundleHash(),
  };
  const dir = scratchDir();
  const worldPath = join(dir, "world.json");
  writeFileSync(worldPath, JSON.stringify(book));

  const serial = cells++;
  const privateKeys = byRole((role) => keccak256(stringToHex(`${role} of test cell ${serial}`)));
  const keys = byRole((role) => privateKeyToAccount(privateKeys[role]));
  const configPath = join(dir, "cell.config.json");
  await newCell({ configPath, name: "test", world: worldPath, roles: byRole((role) => keys[role].address) });
  editFile(configPath, { ...config, store: config?.store ?? (await storeFor("cell.sqlite")) });
  return { chain, world, book, dir, worldPath, configPath, keys, privateKeys, endpoints: [chain.endpoint] };
}

/**
 * A born cell with 1 ETH of capital, opened with all three keys. `config` overrides parts of its file.
 * `cell` and `catalog` follow `reopen`, so read them from the result each time.
 */
export async function startCell({ features = FEATURES, capital = parseEther("1"), log, ...options } = {}) {
  const draft = await draftCell(options);
  const { chain, configPath, keys, endpoints } = draft;
  await chain.rpc("hardhat_setBalance", keys.owner.address, numberToHex(parseEther("10000")));
  const identity = await bearCell({ configPath, keys, endpoints, capital });

  let cell;
  let catalog;
  let rpc;
  async function open(changes) {
    cell = await openCell({ configPath, keys, features, endpoints, log, ...changes });
    catalog = createCatalog(cell, changes?.features ?? features);
  }
  async function shut() {
    await catalog.idle();
    await cell.close();
  }
  await open();

  return {
    ...draft,
    identity,
    get cell() {
      return cell;
    },
    get catalog() {
      return catalog;
    },
    invoke: (name, input, { caller = CALLERS.admin, ...rest } = {}) => catalog.invoke(name, input, caller, rest),

    /** As after a restart: with a changed file, or other `keys`, `features` or `endpoints`. */
    async reopen({ config, ...changes } = {}) {
      await shut();
      if (config) editFile(configPath, config);
      if (config?.store?.endsWith(".sqlite")) {
        editFile(configPath, { store: await storeFor(config.store) });
        await bearCell({ configPath, keys, endpoints });
      }
      await open(changes);
    },

    /** Serves the chain for other processes, names it in the cell's file, and gives its URL. */
    async serveRpc() {
      rpc ??= await serveProvider(chain.provider);
      editFile(configPath, { rpc: rpc.url });
      return rpc.url;
    },

    async close() {
      await shut();
      rpc?.close();
    },
  };
}
