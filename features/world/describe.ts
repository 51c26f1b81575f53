import { z } from "zod";
import { examinationSchema, lastExamination } from "../../core/world/examination.ts";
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
    doctor: examinationSchema.nullable().describe("What the doctor last found, if it has run on the node's machine"),
  }),

  async read(_, { cell: { book, world } }) {
    const { worldId, chainId, network, bundleHash } = book;
    const doctor = (await lastExamination(book)) ?? null;
    return { worldId, chainId, network, bundleHash, contracts: world.addresses, doctor };
  },
});
