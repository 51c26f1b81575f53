import { hash } from "node:crypto";

/** Seeded chance. Each `purpose` has a sequence of its own, so the plot does not depend on how requests interleave. */
export function diceFor(seed, purpose) {
  let throws = 0;
  const fraction = () => hash("sha256", `${seed} ${purpose} ${throws++}`, "buffer").readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  return { between, chance: (odds) => fraction() < odds, pick: (choices) => choices[between(0, choices.length - 1)] };
}
