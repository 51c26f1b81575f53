import { z } from "zod";
import type { Space } from "../../agent/memory/space.ts";
import { FogaError } from "../../core/errors.ts";
import { type Caller, sees } from "../../node/caller.ts";
import type { Context } from "../../node/capability.ts";
import { Refusal } from "../../node/gate.ts";
import { CELL_SPACE, cellSpace, learnFromChain } from "./experience.ts";
import { type Place, spaceNames, storedSpace } from "./storage.ts";

export const space = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][\w.-]{0,63}$/, "must be 1 to 64 letters, digits and _.-")
  .describe("One of your spaces.");

/** All who speak for the operator share their spaces. Anyone else has their own, which not even the operator is shown. */
const ownerOf = (caller: Caller) => (sees(caller, "operator") ? CELL_SPACE.owner : `caller:${caller.id}`);

const isCellSpace = ({ owner, name }: Place) => owner === CELL_SPACE.owner && name === CELL_SPACE.name;

/** The cell's model reads strangers' words, so it is kept out of the operator's other spaces. */
const mayEnter = (caller: Caller, name: string) => caller.entrance !== "runner" || name === CELL_SPACE.name;

export async function namesOf({ cell, caller }: Context): Promise<string[]> {
  if (sees(caller, "operator")) await cellSpace(cell.store);
  return (await spaceNames(cell.store, ownerOf(caller))).filter((name) => mayEnter(caller, name));
}

/** Where a caller's space is, or would be. */
export async function placeOf({ cell, caller }: Context, name: string): Promise<Place> {
  if (!mayEnter(caller, name))
    throw new Refusal("permission", `The cell's model has the space ${CELL_SPACE.name} alone.`);
  const place = { owner: ownerOf(caller), name };
  if (isCellSpace(place)) await cellSpace(cell.store);
  return place;
}

export const noSuchSpace = (name: string) =>
  new FogaError(`You have no space ${name}.`, { next: "memory_spaces lists yours, and memory_create makes one." });

export async function spaceToRead(context: Context, name: string): Promise<Space> {
  const { cell } = context;
  const place = await placeOf(context, name);
  if (isCellSpace(place)) {
    await cell.follower.current();
    await learnFromChain(cell);
  }

  const found = storedSpace(cell.store, place);
  if ((await found.version()) === 0) throw noSuchSpace(name);
  return found;
}
