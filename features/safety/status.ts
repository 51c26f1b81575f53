import { z } from "zod";
import { isCellCode } from "../../core/cell/recognition.ts";
import { FogaError } from "../../core/errors.ts";
import { read } from "../../node/capability.ts";
import { address } from "../../node/fields.ts";
import { readSafety, safetyView } from "./view.ts";

export const safetyStatus = read({
  name: "safety_status",
  title: "Safety status",
  description:
    "Whether a cell may act now, or its guardian has stopped it. Use it after a refusal at the safety gate, and try " +
    "again once the verdict is Satisfied.",
  ercs: [8468],
  visibility: "public",
  input: z.strictObject({ address: address.optional().describe("A cell's account (default: this cell)") }),
  output: safetyView,

  async read({ address }, { cell: { world, chain, account } }) {
    await chain.pin.poll();
    if (address === undefined) return readSafety(world, account);
    if (isCellCode(world.cell, await world.reader.code(address))) return readSafety(world, world.cell.account(address));
    throw new FogaError(`${address} is not a cell account of this world.`, {
      next: "identity_resolve tells what it is.",
    });
  },
});
