import type { Address, TransactionReceipt } from "viem";
import type { Signer } from "../chain/actor.ts";
import { EndpointError } from "../chain/endpoints.ts";
import { FogaError } from "../errors.ts";
import type { Operation } from "../store/operations.ts";
import { dispatch, type Offered } from "./dispatch.ts";
import { OperationFailed, OperationPending } from "./errors.ts";
import { fitted } from "./fitting.ts";
import { follow } from "./follow.ts";
import { failIfDisplaced, finish, receiptOf } from "./outcome.ts";
import { hasFailedForGood, recheck, reconcile, reopen } from "./reorganization.ts";
import { type Author, claimOf, type SenderOptions, type Sending, type Write } from "./write.ts";

export type Sender = ReturnType<typeof createSender>;

/**
 * The one way to write to a chain. A write goes out once under its key, is stored before it is broadcast, and is
 * found again on the chain after a crash, a drop or a reorganization.
 *
 * @example
 * const sender = createSender({ chain, store: store.cell("treasury") });
 * const receipt = await sender.send({ keys: ["pay.rent.2027-01"], account, call: transfer(landlord, rent) });
 */
export function createSender(options: SenderOptions) {
  const sending: Sending = { ...options, tally: { sent: 0, replayed: 0, recovered: 0, resent: 0, replaced: 0 } };
  const { chain, store, tally } = sending;
  const turns = new Map<Address, Promise<Offered | undefined>>();

  /**
   * One signer's writes take their nonces in the order asked. A turn ends at the broadcast, not at the receipt.
   * A write that had to queue is told how the one ahead of it went.
   */
  function inTurn(signer: Address, work: (ahead?: Offered) => Promise<Offered>): Promise<Offered> {
    const turn = Promise.resolve(turns.get(signer)).then(work);
    const ended: Promise<Offered | undefined> = turn
      .catch(() => undefined)
      .finally(() => turns.get(signer) === ended && turns.delete(signer));
    turns.set(signer, ended);
    return turn;
  }

  async function claim(write: Write): Promise<Operation> {
    const held = await store.operations.claim(claimOf(write));
    const retry = write.retry && (await hasFailedForGood(sending, held));
    return retry ? store.operations.claim(claimOf(write), { retry }) : held;
  }

  async function send(write: Write): Promise<TransactionReceipt> {
    if ("call" in write && write.call.links.length > 0) {
      throw new FogaError(`${write.keys[0]} needs the result of another call, so it cannot be sent by itself.`);
    }
    const offered = await inTurn(write.account.address, async (ahead) =>
      dispatch(sending, write, await claim(write), ahead),
    );
    try {
      return await see(write, offered);
    } catch (error) {
      // An endpoint's failure says nothing about a transaction that is already out.
      if (!(error instanceof EndpointError)) throw error;
      throw new OperationPending(await store.operations.reload(offered.operation), error.message);
    }
  }

  /** Sees an operation through to a receipt that is still on chain. */
  async function see(write: Write, offered: Offered): Promise<TransactionReceipt> {
    const isReplay = offered.operation.status === "confirmed";
    const operation = await follow(sending, write, offered);
    if (await hasFailedForGood(sending, operation)) throw new OperationFailed(operation);
    const block = operation.mined?.block ?? 0n;
    if (!isReplay) await chain.awaitConfirmed(block);

    const receipt = await recheck(sending, operation);
    if (receipt === null) {
      await reopen(sending, operation);
      await reconcile(sending, block - 1n);
      return see(write, { operation: await store.operations.reload(operation) });
    }
    if (operation.status === "failed") {
      const until = `Until block ${block + chain.pace.finalDepth} a reorganization could still let it succeed.`;
      throw new OperationPending(operation, `it took no effect in block ${block}. ${operation.error} ${until}`);
    }
    if (isReplay) tally.replayed++;
    return receipt;
  }

  /** Brings a sent operation up to date by reading alone. It needs no key and broadcasts nothing. */
  async function resolve(operation: Operation): Promise<Operation> {
    if (operation.status !== "sent") return operation;
    const receipt = await receiptOf(sending, operation);
    return receipt === null ? failIfDisplaced(sending, operation) : finish(sending, operation, receipt);
  }

  return {
    /** What this sender has done since it was made. */
    tally,
    send,
    resolve,

    /** Reopens what a reorganization removed, of all that was mined after a block. Gives how many it checked. */
    reconcile: (after: bigint) => reconcile(sending, after),

    /** A key whose writes all go through this sender, on the same terms. */
    signer(account: Author, terms: Omit<Write, "keys" | "account"> = {}): Signer {
      return {
        address: account.address,
        async send([key = "", ...moreKeys], given) {
          const keys = [key, ...moreKeys] as const;
          const call = given.isDivisible ? await fitted(sending, account.address, keys, given) : given;
          return send({ ...terms, keys, account, call });
        },
        async simulate(call) {
          await chain.reader.call({ ...call, from: account.address });
        },
      };
    },
  };
}
