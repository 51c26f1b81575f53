import { type Address, isAddressEqual, zeroAddress } from "viem";
import { z } from "zod";
import { min } from "../../core/amounts.ts";
import { ETHER, LARGEST_CAP } from "../../core/cell/caps.ts";
import { type Calls, transfer } from "../../core/chain/call.ts";
import { refuseWellKnownKey } from "../../core/chain/keys.ts";
import { FogaError } from "../../core/errors.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { setIdentityField } from "../../node/config-file.ts";
import { address, amount, integer, wei } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { shortfall } from "../birth/founding.ts";
import { rolesOf } from "./status.ts";

/** A later time than this was almost certainly given in milliseconds, and would never come. */
const LATEST_EXPIRY = 10n ** 11n;

export const operatorRotate = write({
  name: "operator_rotate",
  title: "Replace the operator",
  description:
    "Replaces the operator's key, on chain and in the cell's file, and keeps the identity and the allow-list. The " +
    "owner gives the new key a day's gas. Then restart the node with it. Give the present operator to change only its limits.",
  ercs: [],
  visibility: "operator",
  admin: "owner",
  input: z.strictObject({
    operator: address.describe("The new key's address, as `foga wallet rotate` prints it"),
    validUntil: integer.optional().describe("When it expires, in Unix seconds; 0 is never (default: unchanged)"),
    dailyValueCapWei: amount.optional().describe("The ether that it may send in a day (default: unchanged)"),
  }),
  output: z.object({
    operator: address,
    previous: address,
    gasWei: wei.describe("What the owner gave it"),
    txHash: z.string(),
  }),
  jobIdOf: recurring("operator_rotate"),

  async plan({ operator, validUntil, dailyValueCapWei: cap }, { cell }) {
    const previous = await previousOperator(cell, operator);
    if (previous === operator && validUntil === undefined && cap === undefined) {
      throw new FogaError(`${operator} is already the operator.`);
    }
    if (validUntil && (validUntil <= (await cell.chain.now()) || validUntil > LATEST_EXPIRY)) {
      throw new FogaError("validUntil must be a time to come, in Unix seconds, or 0 for no end.");
    }
    if (cap && cap > LARGEST_CAP) throw new FogaError(`dailyValueCapWei can be ${LARGEST_CAP} at most.`);
    const gasWei = operator === previous ? 0n : await gasFor(cell, operator);
    return { terms: { operator, previous, validUntil, cap, gasWei }, effects: {} };
  },

  *flow({ operator, previous, validUntil, cap, gasWei }, { cell: { account }, key }) {
    // The key goes first, so that a stolen one never has the new limits.
    const calls: Calls = {};
    if (operator !== previous) calls.operator = account.call("setOperator", [operator]);
    if (validUntil !== undefined) calls.expiry = account.call("setOperatorExpiry", [validUntil]);
    if (cap !== undefined) calls.cap = account.call("setCaps", [[{ asset: ETHER, daily: cap }]]);
    if (gasWei > 0n) calls.gas = transfer(operator, gasWei);
    yield { by: key, calls };
  },

  async conclude({ operator, previous, gasWei }, { cell, txHash }) {
    await setIdentityField(cell.configPath, "operator", operator);
    return { operator, previous, gasWei, txHash };
  },

  preview: ({ operator, previous, gasWei }) => ({ operator, previous, gasWei, txHash: "0x" }),
});

/** A key without gas cannot even refill itself. The owner keeps half of its ether, so the rotation never fails for this. */
async function gasFor({ chain: { reader }, config }: Cell, operator: Address): Promise<bigint> {
  const [needed, held] = await Promise.all([
    shortfall(reader, operator, config.policy.budget.dailyGasWei),
    reader.balance(config.identity.owner),
  ]);
  return min(needed, held / 2n);
}

/** Refuses an address that must not be the operator, and gives the one that is. */
async function previousOperator(cell: Cell, next: Address): Promise<Address> {
  const { owner, operator, guardian } = await rolesOf(cell);
  const others = { owner, guardian, "own account": cell.address };
  for (const [role, taken] of Object.entries(others)) {
    if (!isAddressEqual(next, taken)) continue;
    throw new FogaError(`${next} is the cell's ${role}.`, { next: "The operator needs a key of its own." });
  }
  if (next === zeroAddress) {
    throw new FogaError("No key has the zero address.", { next: "To stop the cell, use guardian_suspend." });
  }
  if (!cell.chain.isDevelopment) refuseWellKnownKey(next, "The new operator's key");
  return operator;
}
