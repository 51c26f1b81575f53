import { z } from "zod";
import { read } from "../../node/capability.ts";
import { address, hash } from "../../node/fields.ts";

export const worldDescribe = read({
  name: "world_describe",
  title: "Describe the world",
  description: "The chain that this cell lives on, and the address of each contract. Use it to call them yourself.",
  ercs: [],
  visibility: "public",
  input: z.strictObject({}),
  output: z.object({
    worldId: z.string(),
    chainId: z.number(),
    network: z.string(),
    bundleHash: hash.optional().describe("Of the build that deployed it, unless all its contracts are attached"),
    contracts: z.record(z.string(), address),
    doctor: z.null().describe("No examination of the world is on record"),
  }),

  async read(_, { cell: { book, world } }) {
    const { worldId, chainId, network, bundleHash } = book;
    return { worldId, chainId, network, bundleHash, contracts: world.addresses, doctor: null };
  },
});
