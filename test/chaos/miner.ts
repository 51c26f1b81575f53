import { keccak256, numberToHex } from "viem";

export const DEEPEST_REORGANIZATION = 4;

/** A real chain that mines when it is told to, and can lose pooled transactions and its last blocks. */
export async function startMiner({ rpc, provider }) {
  await rpc("evm_setAutomine", false);
  const sent = new Map();
  /** The blocks that can still be undone, oldest first, each with a snapshot from just before it. */
  const undoable = [];
  let head = Number(await rpc("eth_blockNumber"));
  let mined = 0;

  // Nobody sees the chain in the middle of a change.
  let last = Promise.resolve();
  function alone(work) {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  }

  const pool = async () => (await rpc("eth_pendingTransactions")).map(({ hash }) => hash);

  async function emptyPool() {
    const hashes = await pool();
    for (const hash of hashes) await rpc("hardhat_dropTransaction", hash);
    return hashes;
  }

  async function mine(broke) {
    const snapshot = await rpc("evm_snapshot");
    const balance = broke && (await rpc("eth_getBalance", broke, "latest"));
    // Or a block with the same transactions could be the very one that was undone.
    await rpc("hardhat_setPrevRandao", numberToHex(++mined, { size: 32 }));
    if (broke) await rpc("hardhat_setBalance", broke, "0x0");
    await rpc("evm_mine");
    if (broke) await rpc("hardhat_setBalance", broke, balance);

    const { transactions } = await rpc("eth_getBlockByNumber", numberToHex(++head), false);
    undoable.push({ snapshot, transactions });
    if (undoable.length > DEEPEST_REORGANIZATION) undoable.shift();
  }

  return {
    get head() {
      return head;
    },

    /** Gives `work` the chain as it stands, through a function that asks it. */
    consult: (work) =>
      alone(() =>
        work((method, ...params) => {
          if (method === "eth_sendRawTransaction") sent.set(keccak256(params[0]), params[0]);
          return provider.request({ method, params });
        }),
      ),

    /** One block. The account `broke` has no ether in it, so its payments revert there and in no other. */
    mine: ({ broke } = {}) => alone(() => mine(broke)),

    dropPool: () => alone(emptyPool),

    /** Replaces the last blocks with one. What they held goes back to the pool, or is lost. */
    reorganize: ({ depth, areReturned }) =>
      alone(async () => {
        const undone = undoable.splice(-depth);
        if (undone.length === 0) return;

        const waiting = await pool();
        await rpc("evm_revert", undone[0].snapshot);
        head -= undone.length;
        await emptyPool();
        const returning = areReturned ? undone.flatMap(({ transactions }) => transactions) : [];
        for (const hash of [...returning, ...waiting].filter((hash) => sent.has(hash))) {
          // A pool may refuse it now, as a real one would.
          await rpc("eth_sendRawTransaction", sent.get(hash)).catch(() => {});
        }
        await mine();
      }),
  };
}
