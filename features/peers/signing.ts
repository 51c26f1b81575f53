import { type Address, hashTypedData, zeroHash } from "viem";
import { z } from "zod";
import { setSigningRule, signAsOperator } from "../../core/cell/signatures.ts";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { callForm, type SignedCall, typedDataOf } from "../../node/access/envelope.ts";
import type { SignRequestParameters } from "../../node/access/signing.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address, integer } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { requireAgent } from "./view.ts";

const ERC1271_VALID = "0x1626ba7e";
const PROBE = { issuedAt: 0, expiresAt: 0, nonce: zeroHash, request: { method: "", path: "", bodyHash: zeroHash } };

/** The cell as a signer of requests to one callee, if its account would stand behind such a signature now. */
export async function signerFor(cell: Cell, callee: Address): Promise<SignRequestParameters["signer"] | undefined> {
  const { sign } = cell.keys.operator ?? {};
  if (sign === undefined) return undefined;

  const signTypedData = (typed: SignedCall) => signAsOperator({ sign }, cell.account, typed);
  const probe = typedDataOf({ chainId: cell.chain.id, account: callee }, PROBE);
  const verdict = cell.account.read("isValidSignature", [hashTypedData(probe), await signTypedData(probe)]);
  return (await unlessReverted(verdict)) === ERC1271_VALID ? { address: cell.address, signTypedData } : undefined;
}

export const agentIntroduce = write({
  name: "agent_introduce",
  title: "Sign calls to an agent",
  description:
    "Lets the operator sign as the cell in requests to one agent's wallet, and to no other. Until then, agent_call " +
    "goes to that agent unsigned. It also turns the operator's signing on, for the types that the owner has opened.",
  ercs: [8004],
  visibility: "operator",
  admin: "owner",
  input: z.strictObject({
    agentId: integer.describe("From agent_search"),
    revoke: z.boolean().default(false).describe("Take the permission back"),
  }),
  output: z.object({ callee: address, isSigning: z.boolean(), txHash: z.string() }),
  jobIdOf: recurring("agent_introduce"),

  async plan({ agentId, revoke }, { cell }) {
    const { wallet } = await requireAgent(cell, agentId);
    if (wallet === null) throw new FogaError(`Agent ${agentId} has no wallet, so there is nobody to sign for.`);
    return { terms: { callee: wallet, isSigning: !revoke }, effects: {} };
  },

  *flow({ callee, isSigning }, { cell, key }) {
    const form = callForm({ chainId: cell.chain.id, account: callee }, "Request");
    const rule = setSigningRule(cell.account, form, isSigning);
    const signing = cell.account.call("setOperatorSigning", [true]);
    yield { by: key, calls: { rule, ...(isSigning && { signing }) } };
  },

  conclude: async (terms, { txHash }) => ({ ...terms, txHash }),
  preview: (terms) => ({ ...terms, txHash: "0x" }),
});
