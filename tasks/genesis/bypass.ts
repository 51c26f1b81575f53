import type { Address, Hex, LocalAccount } from "viem";
import type { Call } from "../../core/chain/call.ts";
import { OperationFailed, OperationPending } from "../../core/sender/errors.ts";
import { createSender } from "../../core/sender/sender.ts";
import type { SenderOptions } from "../../core/sender/write.ts";

export type Bypassed = { key: string; signer: Address; hash: Hex; block: bigint; gasUsed: bigint; success: boolean };

/**
 * Does what a thief with the key would do: hands a call to the chain untried, with its fixed gas, to be mined even if
 * it fails. The thief has a sender and records of its own, and that sender is told that every call would succeed.
 */
export async function bypass({ chain, ...options }: SenderOptions, key: string, account: LocalAccount, call: Call) {
  const blind = { ...chain, reader: { ...chain.reader, call: async () => "0x" as const } };
  const { operations } = options.store;
  const retry = (await operations.find(key))?.mined === undefined;

  const { hash, block, gasUsed, success } = await createSender({ ...options, chain: blind })
    .send({ keys: [key], account, call, retry })
    .then(
      ({ transactionHash: hash, blockNumber: block, gasUsed }) => ({ hash, block, gasUsed, success: true }),
      (error) => {
        // The failure is all that is wanted, so the story does not wait for its block to be final.
        const { status, mined } =
          error instanceof OperationFailed || error instanceof OperationPending ? error.operation : {};
        if (status === "failed" && mined) return { ...mined, success: false };
        throw error;
      },
    );
  return { key, signer: account.address, hash, block, gasUsed, success } satisfies Bypassed;
}
