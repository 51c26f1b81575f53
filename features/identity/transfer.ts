import { isAddressEqual } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { handOver } from "../../core/flows/succession.ts";
import { write } from "../../node/capability.ts";
import { address, integer } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { identityOf } from "../birth/identity.ts";

export const identityTransfer = write({
  name: "identity_transfer",
  title: "Give the agent away",
  description:
    "Transfers the cell's ERC-8004 agent, which only the receiver can undo. The cell becomes STALE and takes no more " +
    "work; its skills and money stay. To move a whole cell to a new account, use `foga cell migrate` instead.",
  ercs: [8004, 8434],
  visibility: "operator",
  admin: "owner",
  input: z.strictObject({ to: address.describe("The agent's new owner") }),
  output: z.object({ agentId: integer, from: address, to: address, txHash: z.string() }),
  jobIdOf: recurring("identity_transfer"),

  async plan({ to }, { cell: { address: from, store, world } }) {
    const { agentId } = await identityOf(store);
    const holder = await world.identity.registry.read("ownerOf", [agentId]);
    if (!isAddressEqual(holder, from))
      throw new FogaError(`Agent ${agentId} now belongs to ${holder}, not to this cell.`);
    if (isAddressEqual(to, from)) throw new FogaError(`${to} is this cell, which already holds agent ${agentId}.`);
    return { terms: { agentId, from, to }, effects: {} };
  },

  flow: ({ agentId, to }, { cell, by }) => handOver(by, cell.world, { agentId, skills: [] }, to),
  conclude: async (terms, { txHash }) => ({ ...terms, txHash }),
  preview: (terms) => ({ ...terms, txHash: "0x" }),
});
