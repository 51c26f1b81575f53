import { numberToHex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { type Actor, bareActor } from "../../core/chain/actor.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { createSender } from "../../core/sender/sender.ts";
import { IN_MEMORY } from "../../core/store/sqlite.ts";
import { openStore } from "../../core/store/store.ts";

/** Someone other than the cell, on a development chain: a new key, with ether out of thin air. */
export async function withStranger<T>(chain: Chain, work: (stranger: Actor) => Promise<T>): Promise<T> {
  const key = privateKeyToAccount(generatePrivateKey());
  await chain.request("hardhat_setBalance", key.address, numberToHex(parseEther("1")));
  const store = await openStore(IN_MEMORY);
  return work(bareActor(createSender({ chain, store: store.cell("stranger") }).signer(key))).finally(store.close);
}
