import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { numberToHex } from "viem";
import { laySepolia } from "../support/attached.ts";
import { serveProvider } from "../support/cell.ts";
import { startChain } from "../support/chain.ts";
import { scratchFoga } from "../support/foga.ts";

const DAY = 86_400n;
/** So a transaction and its confirmation take about as much of a window as they do with a block every 12 s. */
const SECONDS_A_POLL = 8n;
const CHAIN_ID = 11_155_111;

/**
 * A local chain that passes for Sepolia: its id, the shipped book's contracts but for those `lacking`, and
 * none of a development node's methods. It makes a block whenever it is asked for its head. `foga` reaches it as
 * `--network sepolia`, and `attach.json` lists its contracts.
 */
export async function startSepoliaStandIn({ lacking, ...override }) {
  const chain = await startChain({ chainId: CHAIN_ID, ...override });
  const laid = await laySepolia(chain.provider, { lacking });
  const foga = scratchFoga();
  const contracts = Object.entries(laid).map(([id, { address, attached }]) => [id, { address, ...attached }]);
  const list = { schema: "foga.attach/1", chainId: CHAIN_ID, contracts: Object.fromEntries(contracts) };
  writeFileSync(join(foga.cwd, "attach.json"), JSON.stringify(list));

  const state = { sent: 0, output: { stdout: "" }, waitsSeen: 0, oldestState: 0n, hasStaleNonces: false };

  /** The clock is put forward to where the running command has said that it waits for. */
  async function nextBlock() {
    const waits = [...state.output.stdout.matchAll(/Waiting .*, until (\d\d):(\d\d):(\d\d) UTC/g)];
    const [, hours, minutes, seconds] = waits[state.waitsSeen] ?? [];
    const now = await chain.now();
    if (hours === undefined) return chain.mineAt(now + SECONDS_A_POLL);
    state.waitsSeen++;
    const ahead = (BigInt(hours * 3600 + minutes * 60 + Number(seconds)) - (now % DAY) + DAY) % DAY;
    return chain.mineAt(now + (ahead > 0n && ahead < DAY / 2n ? ahead : SECONDS_A_POLL));
  }

  const server = await serveProvider({
    async request({ method, params = [] }) {
      if (/^(hardhat|evm|anvil|debug|web3)_|^eth_sendTransaction$/.test(method)) {
        throw Object.assign(new Error(`the method ${method} does not exist`), { code: -32601 });
      }
      if (method === "eth_accounts") return [];
      if (method === "eth_call" && /^0x/.test(params[1]) && BigInt(params[1]) < state.oldestState) {
        throw new Error("missing trie node");
      }
      if (method === "eth_getTransactionCount" && state.hasStaleNonces) return "0x0";
      if (method === "eth_sendRawTransaction") state.sent++;
      if (method === "eth_blockNumber") await nextBlock();
      // Ignition asks this way, and wants five confirmations.
      if (method === "eth_getBlockByNumber" && params[0] === "latest") await chain.rpc("hardhat_mine", "0x5");
      return chain.provider.request({ method, params });
    },
  });

  const start = (args, env) => foga.start([...args, "--network", "sepolia"], { SEPOLIA_RPC_URL: server.url, ...env });
  const run = (args, env) => start(args, env).ended;
  return {
    chain,
    foga,
    state,
    run,
    close: server.close,
    setBalance: (address, wei) => chain.rpc("hardhat_setBalance", address, numberToHex(BigInt(wei))),

    async json(args, env) {
      const result = await run([...args, "--json"], env);
      assert.equal(result.code, 0, result.stderr);
      return JSON.parse(result.stdout);
    },

    /** Runs the genesis, with its waits cut short. */
    async genesis(...args) {
      const started = start(["genesis", ...args]);
      Object.assign(state, { output: (await started.ready("T0  ")).output, waitsSeen: 0 });
      return started.ended;
    },
  };
}
