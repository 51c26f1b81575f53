import assert from "node:assert/strict";
import { zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { QUICK, tamperable } from "../kernel/rig.ts";
import { startCell } from "../support/cell.ts";

export const REWARD = 10n ** 15n;
export const ANSWER = "forty-two";

/** A born cell behind an endpoint that a test can take over. `reopen` keeps that endpoint and a quick pace. */
export async function startFollowed(options) {
  const rig = await startCell(options);
  const endpoint = tamperable(rig.chain.endpoint);
  const { reopen } = rig;
  Object.assign(rig, {
    endpoint,
    async reopen(changes) {
      await reopen({ endpoints: [endpoint], ...changes });
      Object.assign(rig.cell.chain.pace, QUICK, { finalDepth: 8n });
    },
  });
  await rig.reopen();
  return rig;
}

/** A stranger posts a funded hashlock tender. Gives its id. */
export async function post({ chain, world }, offer = {}, by = chain.wallets[1].actor) {
  const task = { skill: "echo", packageHash: zeroHash, input: {} };
  const terms = { task, acceptance: { answerHash: sha256Text(ANSWER) }, reward: REWARD };
  const flow = postTender(by, world, { ...terms, settleBy: (await chain.now()) + 3600n, ...offer });
  return (await runFlow("post", flow)).tokenId;
}

export async function mine({ chain }, blocks = 1) {
  for (let mined = 0; mined < blocks; mined++) await chain.rpc("evm_mine");
}

/** Marks the head. The function that it gives replaces all later blocks with a longer fork, which `instead` begins. */
export async function forkPoint(rig) {
  const snapshot = await rig.chain.rpc("evm_snapshot");
  return async (instead = async () => {}) => {
    const { number } = await rig.chain.reader.block();
    await rig.chain.rpc("evm_revert", snapshot);
    await instead();
    while ((await rig.chain.reader.block()).number <= number) await mine(rig);
  };
}

export async function output(rig, name, input = {}) {
  const answer = await rig.invoke(name, input);
  assert.ok(answer.ok, answer.reason);
  return answer.output;
}

export const listed = async (rig, input) =>
  (await output(rig, "tender_list", input)).tenders.map(({ tokenId }) => BigInt(tokenId));

export const inspect = (rig, tokenId) => output(rig, "tender_inspect", { tokenId: String(tokenId) });

export const journaled = async ({ cell }, name) =>
  (await cell.store.journal.entries()).filter(({ event }) => event === name).map(({ detail }) => detail);

/** The requests, head polls aside, that `work` leads to. */
export async function requestsDuring({ endpoint }, work) {
  const before = endpoint.asked.length;
  await work();
  return endpoint.asked.slice(before).filter(({ method }) => method !== "eth_blockNumber");
}
