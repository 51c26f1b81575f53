import { setTimeout as sleep } from "node:timers/promises";
import { type Address, type Hex, keccak256, type LocalAccount } from "viem";
import type { Call } from "../../core/chain/call.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { quoteFees } from "../../core/sender/fees.ts";
import type { CellStore } from "../../core/store/store.ts";

export type Bypassed = { key: string; signer: Address; hash: Hex; block: bigint; gasUsed: bigint; success: boolean };

/** Does what a thief with the key would do: signs a call and hands it to the chain, with no simulation. */
export function bypass(chain: Chain, { facts }: CellStore, key: string, account: LocalAccount, call: Call) {
  async function sign() {
    const nonce = Number(await chain.request<Hex>("eth_getTransactionCount", account.address, "pending"));
    const { to, data, value, gas } = call;
    return account.signTransaction({ to, data, value, gas, nonce, chainId: chain.id, ...(await quoteFees(chain)) });
  }

  return facts.remember(`bypass ${key}`, async (): Promise<Bypassed> => {
    const bytes = await facts.remember(`${key}.signed`, sign);
    const hash = keccak256(bytes);
    // The node may report the revert, or say that it has the transaction already. Only the receipt counts.
    const answer = await chain.broadcast(bytes).catch((error: Error) => error.message);

    for (const deadline = Date.now() + chain.pace.receiptMs; Date.now() < deadline; await sleep(chain.pace.pollMs)) {
      const receipt = await chain.receipt(hash);
      if (receipt === null) continue;
      const { blockNumber: block, gasUsed, status } = receipt;
      return { key, signer: account.address, hash, block, gasUsed, success: status === "success" };
    }
    throw new FogaError(`${key} is not mined yet; the node answered: ${answer}`, { next: "Run this again." });
  });
}
