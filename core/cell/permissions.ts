import { type Abi, type Address, type ContractFunctionName, type Hex, toFunctionSelector } from "viem";
import { FogaError } from "../errors.ts";

/** The flags of a (target, selector) pair. */
export const Permit = {
  /** The operator may make the call. */
  open: 1,
  /** The call needs the anchor ACTIVE. */
  commitment: 2,
  /** The call stays possible under a stop that allows de-risking. */
  derisk: 4,
} as const;

export type Permission = { target: Address; selector: Hex; flags: number };

/**
 * The pairs of these functions, overloads included, for the account's `setPermissions`.
 *
 * @example
 * account.call("setPermissions", [permit(swarmAccount, ["execute"], Permit.open | Permit.commitment), true]);
 */
export function permit<const abi extends Abi>(
  { address, abi }: { address: Address; abi: abi },
  functionNames: readonly ContractFunctionName<abi, "nonpayable" | "payable">[],
  flags: number,
): Permission[] {
  return functionNames.flatMap((name) => {
    const overloads = abi.flatMap((entry) => (entry.type === "function" && entry.name === name ? entry : []));
    if (overloads.length === 0) throw new FogaError(`The contract at ${address} has no function ${name}.`);
    return overloads.map((entry) => ({ target: address, selector: toFunctionSelector(entry), flags }));
  });
}

/** One entry for each pair, with all the flags that it was given. */
export function merged(permissions: readonly Permission[]): Permission[] {
  const pairs = new Map<string, Permission>();
  for (const permission of permissions) {
    const pair = `${permission.target}${permission.selector}`.toLowerCase();
    pairs.set(pair, { ...permission, flags: permission.flags | (pairs.get(pair)?.flags ?? 0) });
  }
  return [...pairs.values()];
}
