import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { numberToHex, zeroHash } from "viem";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";

export const REWARD = 10n ** 15n;
export const ANSWER = "forty-two";

/** A stranger posts a funded hashlock tender. Gives its id. */
export async function post({ chain, world }, offer = {}, by = chain.wallets[1]) {
  const { tokenId } = await runFlow(
    "post",
    postTender(by.actor, world, {
      task: { skill: "echo", packageHash: zeroHash, input: {} },
      acceptance: { answerHash: sha256Text(ANSWER) },
      reward: REWARD,
      settleBy: (await chain.now()) + 3600n,
      ...offer,
    }),
  );
  return tokenId;
}

export async function mine({ chain }, blocks = 1) {
  for (let mined = 0; mined < blocks; mined++) await chain.rpc("evm_mine");
}

export const setBalance = ({ chain }, address, wei) => chain.rpc("hardhat_setBalance", address, numberToHex(wei));

/** Runs `work`, and gives a function that replaces the blocks it made with a longer fork, which `instead` begins. */
export async function onDoomedFork(rig, work) {
  const snapshot = await rig.chain.rpc("evm_snapshot");
  await work();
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

export const journaled = async ({ cell }, name) =>
  (await cell.store.journal.entries()).filter(({ event }) => event === name).map(({ detail }) => detail);

export async function until(isTrue, what = String(isTrue)) {
  for (const deadline = Date.now() + 30_000; !(await isTrue()); await sleep(10)) {
    assert.ok(Date.now() < deadline, `still waiting for ${what}`);
  }
}
