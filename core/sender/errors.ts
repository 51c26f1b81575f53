import { FogaError } from "../errors.ts";
import type { Operation } from "../store/operations.ts";

/** The operation is over and took no effect. Its key answers with this until someone asks for a retry. */
export class OperationFailed extends FogaError {
  readonly operation: Operation;

  constructor(operation: Operation) {
    super(`${operation.keys[0]} failed: ${operation.error}`, { next: "Remove the cause, then try it again." });
    this.operation = operation;
  }
}

/** The operation is out and may still be mined. It has not failed: the same request takes it up again. */
export class OperationPending extends FogaError {
  readonly operation: Operation;

  constructor(operation: Operation, why: string, remedy = "Run") {
    super(`${operation.keys[0]} is still pending as ${operation.hashes.at(-1)}: ${why}`, {
      next: `${remedy} this again to go on waiting for it. It will not be sent twice.`,
    });
    this.operation = operation;
  }
}

/** A divisible batch needs more gas than the chain allows one transaction. Nothing of it was claimed or sent. */
export class TooLarge extends FogaError {
  constructor(keys: readonly string[]) {
    super(`${keys.join(", ")} cannot be done in one transaction.`);
  }
}

/** The operation needs a signature that this process cannot give. It has not failed. */
export class KeyNeeded extends FogaError {
  constructor({ keys, signer }: Operation) {
    super(`${keys[0]} needs the key of ${signer}.`, { next: "Repeat the command that began it, with that key." });
  }
}

/** A block that should have been final no longer holds the operation. */
export class StoreDisagrees extends FogaError {
  constructor({ keys, mined }: Operation) {
    super(`The store has ${keys[0]} in block ${mined?.block}, but the chain has no transaction ${mined?.hash}.`, {
      next:
        "Check that the endpoint serves this chain's full history. If a reorganization removed a cell's transaction, " +
        "`foga node tick` sends it again. If the chain was reset, use a new store.",
    });
  }
}
