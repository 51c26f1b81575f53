import hre from "hardhat";
import type { EdrNetworkConfigOverride } from "hardhat/types/config";
import {
  type Address,
  decodeFunctionData,
  type Hex,
  numberToHex,
  parseEther,
  parseTransaction,
  stringToHex,
} from "viem";
import { sum } from "../core/amounts.ts";
import { cellActor } from "../core/cell/actor.ts";
import { cellAddress } from "../core/cell/creation.ts";
import { bareActor } from "../core/chain/actor.ts";
import { resultOf } from "../core/chain/call.ts";
import { type Chain, openChain } from "../core/chain/chain.ts";
import type { Endpoint } from "../core/chain/endpoints.ts";
import { runFlow } from "../core/flows/flow.ts";
import { postTender } from "../core/flows/post-tender.ts";
import { sha256Text } from "../core/formats/json.ts";
import { CellAccountAbi } from "../core/generated/abis/CellAccount.ts";
import { createSender } from "../core/sender/sender.ts";
import { resultHashOf } from "../core/standards/tenders/hashlock.ts";
import type { Operation } from "../core/store/operations.ts";
import { IN_MEMORY } from "../core/store/sqlite.ts";
import { openStore, type Store } from "../core/store/store.ts";
import { connectWorld } from "../core/world/world.ts";
import { type Evidence, gasOf, type MinedTransaction } from "../tasks/genesis/evidence.ts";
import { playGenesis } from "../tasks/genesis/genesis.ts";
import { roleKeys } from "../tasks/genesis/roles.ts";
import { endpointOf, networkOf } from "../tasks/world/network.ts";
import { deployWorld } from "../tasks/world/provide.ts";
import { allowedGas, BOUNDS, type Cost, committedCost, type GasId } from "./gas-figures.ts";
import { type Row, ratioOf } from "./rows.ts";

const BALLOT = "T5.gov.A.ballot";
const BALLOT_GAS = 1_000_000;

type Spent = { gas: bigint; transactions?: number; documentBytes: number };

/** How a chain prices gas, and what a figure on it is held against. */
type Schedule = {
  network: EdrNetworkConfigOverride;
  rowOf(id: GasId): { id: string; baseline: Cost; target: Cost };
};

const SCHEDULES = {
  default: { network: {}, rowOf: (id) => ({ id, baseline: BOUNDS[id].original, target: BOUNDS[id].target }) },
  // The original has no such figures, so each is set against our own on the default hardfork.
  amsterdam: {
    // Hardhat counts the gas for new state against the cap on a transaction, which the largest contracts then pass.
    network: { hardfork: "amsterdam", transactionGasCap: false },
    rowOf: (id) => ({
      id: `${id} amsterdam`,
      baseline: committedCost(id),
      target: { ...BOUNDS[id].target, gas: allowedGas(`${id} amsterdam`) },
    }),
  },
} satisfies Record<string, Schedule>;

function rowOn(schedule: Schedule, gasId: GasId, { gas, transactions, documentBytes }: Spent): Row {
  const { id, baseline, target } = schedule.rowOf(gasId);
  const figure = Number(gas);
  return {
    id,
    work: BOUNDS[gasId].work,
    unit: "gas",
    figure,
    baseline: baseline.gas,
    ratio: ratioOf(figure, baseline.gas),
    target: target.gas,
    met: figure <= target.gas && (transactions ?? 0) <= (target.transactions ?? Number.POSITIVE_INFINITY),
    transactions: transactions
      ? { figure: transactions, baseline: baseline.transactions, target: target.transactions }
      : undefined,
    documentBytes,
  };
}

const spentBy = (mined: readonly MinedTransaction[]): Spent => ({
  gas: gasOf(mined),
  transactions: mined.length,
  documentBytes: mined.flatMap(({ documents }) => documents).join("").length,
});

/** Plays the genesis on a fresh in-process chain, and sums its receipts. It also gives that chain, as it was left. */
export async function measureGas(name: keyof typeof SCHEDULES = "default"): Promise<{ rows: Row[]; chain: Chain }> {
  const schedule: Schedule = SCHEDULES[name];
  const row = (id: GasId, spent: Spent) => rowOn(schedule, id, spent);
  const connection = await hre.network.create({ override: schedule.network });
  const ballots = ballotComparer(endpointOf(connection));
  const chain = await openChain({ endpoints: [ballots.endpoint] });
  const store = await openStore(IN_MEMORY);

  const found = await deployWorld(hre, connection, chain, networkOf(hre));
  const world = await gasUpTo(chain, chain.pin.block);
  const evidence = await playGenesis({
    chain,
    store,
    until: "T9",
    world: { found, deploy: async () => found },
    beforeBroadcast: ballots.beforeBroadcast,
  });
  if (evidence.summary.passed !== evidence.summary.checks)
    throw new Error("The genesis did not pass, so its gas means nothing.");

  const all = evidence.steps.flatMap((step) => step.transactions);
  const where = (pattern: RegExp) => spentBy(all.filter(({ keys }) => keys.some((key) => pattern.test(key))));
  const genesis = spentBy(all);
  const rows = [
    row("G1", genesis),
    row("G2", where(/^T1\.C\./)),
    row("G3", where(/^T3\.(B\.|A\.(submit|settle|withdraw))/)),
    row("G4", await inSnapshot(chain, () => workersSide(chain, store, evidence))),
    row("G5", { gas: where(new RegExp(`^${BALLOT}$`)).gas - ballots.directGas(), documentBytes: 0 }),
    row("G6", { gas: world, documentBytes: 0 }),
    row("G6+G1", { gas: world + genesis.gas, documentBytes: genesis.documentBytes }),
  ];
  return { rows, chain };
}

/** From receipts, since under amsterdam a block's own figure is not their sum. */
async function gasUpTo(chain: Chain, last: bigint): Promise<bigint> {
  const blocks = Array.from({ length: Number(last) }, (_, index) =>
    chain.request<{ transactions: Hex[] }>("eth_getBlockByNumber", numberToHex(index + 1), false),
  );
  const receipts = (await Promise.all(blocks))
    .flatMap(({ transactions }) => transactions)
    .map((hash) => chain.request<{ gasUsed: Hex }>("eth_getTransactionReceipt", hash));
  return sum((await Promise.all(receipts)).map(({ gasUsed }) => BigInt(gasUsed)));
}

async function inSnapshot<T>({ request }: Pick<Chain, "request">, work: () => Promise<T>): Promise<T> {
  const snapshot = await request("evm_snapshot");
  try {
    return await work();
  } finally {
    await request("evm_revert", snapshot);
  }
}

/** Just before the cell's ballot goes out, casts the very same ballot straight from its address, and takes it back. */
function ballotComparer(inner: Endpoint) {
  const request = <T>(method: string, ...params: unknown[]) => inner.request({ method, params }) as Promise<T>;
  let isNext = false;
  let directGas: bigint | undefined;

  async function castDirectly(bytes: Hex) {
    const { to: from, data: execute = "0x" } = parseTransaction(bytes);
    const [to, , data] = decodeFunctionData({ abi: CellAccountAbi, data: execute }).args as [Address, bigint, Hex];
    await request("hardhat_impersonateAccount", from);
    const hash = await request("eth_sendTransaction", { from, to, data, gas: numberToHex(BALLOT_GAS) });
    return BigInt((await request<{ gasUsed: Hex }>("eth_getTransactionReceipt", hash)).gasUsed);
  }

  return {
    beforeBroadcast(operation: Operation) {
      isNext = operation.keys.includes(BALLOT);
    },
    endpoint: {
      name: inner.name,
      async request({ method, params }) {
        if (isNext && method === "eth_sendRawTransaction")
          directGas = await inSnapshot({ request }, () => castDirectly(params[0] as Hex));
        return inner.request({ method, params });
      },
    } satisfies Endpoint,
    directGas() {
      if (directGas === undefined) throw new Error(`The genesis sent no ${BALLOT}.`);
      return directGas;
    },
  };
}

/** A's successor, which has never earned, takes a new tender with a 1,500-byte answer and an 800-character receipt. */
async function workersSide(chain: Chain, store: Store, evidence: Evidence): Promise<Spent> {
  const world = connectWorld(evidence.world, chain.reader);
  const { token } = world.tenders;
  const keys = roleKeys(true);
  const sender = createSender({ chain, store: store.cell("bench") });
  const worker = cellActor(
    sender.signer(keys["operator.A"].account),
    cellAddress(world.cell, keys["owner.A"].address, 1n),
  );

  const answer = "a".repeat(1500);
  const receipt = "data:application/json;base64,".padEnd(800, "e");
  const { tokenId } = await runFlow(
    "post",
    postTender(bareActor(sender.signer(keys.W.account)), world, {
      task: { skill: "bench", packageHash: sha256Text("bench"), input: {} },
      acceptance: { answerHash: sha256Text(answer) },
      reward: parseEther("0.001"),
      settleBy: (await chain.now()) + 86_400n,
    }),
  );

  const submit = token.call("submitFulfillment", [tokenId, resultHashOf(answer, worker.address), receipt]);
  const submissionId = resultOf(submit, "uint", (landed) => token.event("FulfillmentSubmitted", landed).submissionId);
  const settle = token.call("settleFulfillment", [tokenId, submissionId, stringToHex(answer)]);
  const { receipts } = await worker.send("work", { submit, settle });
  return {
    gas: sum(receipts.map(({ gasUsed }) => gasUsed)),
    transactions: receipts.length,
    documentBytes: receipt.length,
  };
}
