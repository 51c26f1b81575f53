import { z } from "zod";
import { ETHER } from "../../core/cell/caps.ts";
import { Permit, permit } from "../../core/cell/permissions.ts";
import { setSigningRule, signingRuleOf } from "../../core/cell/signatures.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { type Asset, assetNamed } from "../../node/assets.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";

const registering = ({ account }: Cell) => permit(account, ["registerSignedSpend"], Permit.open);

/** A token's transfer authorization, and which of the account's three switches let the operator sign one. */
export async function signingOf(cell: Cell, { address: token }: Asset) {
  if (token === ETHER) throw new FogaError("x402 pays in tokens, and cannot move ether.");
  const { formOf } = await import("./token.ts");
  const { account } = cell;
  const form = await formOf(cell.chain.reader, token);
  const [{ isOpen: hasRule }, maySign, ...flags] = await Promise.all([
    signingRuleOf(account, form),
    account.read("operatorMaySign"),
    ...registering(cell).map(({ target, selector }) => account.read("permissionOf", [target, selector])),
  ]);
  const mayRegister = flags.every((each) => each & Permit.open);
  return { form, hasRule, maySign, mayRegister, isAllowed: hasRule && maySign && mayRegister };
}

const switching = {
  ercs: [3009, 1271],
  visibility: "operator",
  admin: "owner",
  input: z.strictObject({ token: z.string().max(32).describe("Its name in the cell's file, such as USDC") }),
  output: z.object({ token: address, txHash: z.string() }),
} as const;

export const x402Allow = write({
  ...switching,
  name: "x402_allow",
  title: "Let the operator pay x402 services in a token",
  description:
    "Lets the operator sign transfers of one ERC-3009 token as the cell. Each is first charged to the token's daily " +
    "cap, which token_open sets. Selling needs neither.",
  jobIdOf: recurring("x402_allow"),

  async plan({ token: name }, { cell }) {
    const asset = await assetNamed(cell, name);
    const { isAllowed, ...signing } = await signingOf(cell, asset);
    if (isAllowed) throw new FogaError(`The operator may already pay x402 services in ${asset.name}.`);
    return { terms: { ...signing, token: asset.address }, effects: {} };
  },

  *flow({ form, hasRule, maySign, mayRegister }, { cell, key }): Flow<void> {
    const { account } = cell;
    const calls = {
      ...(!hasRule && { rule: setSigningRule(account, form, true) }),
      ...(!mayRegister && { scope: account.call("setPermissions", [registering(cell), true]) }),
      ...(!maySign && { signing: account.call("setOperatorSigning", [true]) }),
    };
    yield { by: key, calls };
  },

  conclude: async ({ token }, { txHash }) => ({ token, txHash }),
  preview: ({ token }) => ({ token, txHash: "0x" }),
});

export const x402Forbid = write({
  ...switching,
  name: "x402_forbid",
  title: "Stop the operator paying x402 services in a token",
  description: "Undoes x402_allow. What the operator has signed, and nobody has yet collected, stops being valid too.",
  isWayOut: true,
  jobIdOf: recurring("x402_forbid"),

  async plan({ token: name }, { cell }) {
    const asset = await assetNamed(cell, name);
    const { form, hasRule } = await signingOf(cell, asset);
    if (!hasRule) throw new FogaError(`The operator already cannot pay x402 services in ${asset.name}.`);
    return { terms: { form, token: asset.address }, effects: {} };
  },

  *flow({ form }, { cell, key }): Flow<void> {
    yield { by: key, calls: { rule: setSigningRule(cell.account, form, false) } };
  },

  conclude: async ({ token }, { txHash }) => ({ token, txHash }),
  preview: ({ token }) => ({ token, txHash: "0x" }),
});
