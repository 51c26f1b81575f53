import { z } from "zod";
import { read } from "../../node/capability.ts";
import { cardOf, cardSchema } from "./card.ts";

const skill = cardSchema.shape.skills.element.omit({ id: true, offered: true }).extend({ name: z.string() });

export const cellManifest = read({
  name: "cell_manifest",
  title: "The cell's manifest",
  description:
    "Who this cell is, its endpoints, the skills that it offers and on what terms. Use it to hire the cell, or to " +
    "start one of your own in its world: run `program.join`, with `world` saved as world.json if it names that.",
  ercs: [8004, 8338],
  visibility: "public",
  input: z.strictObject({}),
  output: cardSchema.extend({
    schema: z.literal("foga.cell-manifest/1"),
    skills: z.array(skill),
    world: z.record(z.string(), z.unknown()).describe("The world's address book. A new cell needs no other cell"),
  }),

  async read(_, { cell }) {
    const { skills, ...card } = await cardOf(cell, "world.json");
    return {
      ...card,
      schema: "foga.cell-manifest/1" as const,
      skills: skills.filter(({ offered }) => offered).map(({ id, ...rest }) => ({ name: id, ...rest })),
      world: cell.book,
    };
  },
});
