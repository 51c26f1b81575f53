import { type Caller, reaches, sees } from "../caller.ts";
import { type Capability, type Context, type Mode, modesOf } from "../capability.ts";
import type { Role } from "../cell.ts";
import { describeIssues } from "../fields.ts";
import { Refusal } from "../gate.ts";
import { type GroupName, isListed, whyClosed } from "../groups.ts";

type HasKey = (role: Role) => boolean;

/** A capability, with the modes in which one caller may use it. */
export type Offer = { capability: Capability; modes: Mode[] };

/** Why this caller may not do that, if it may not. */
function denial(capability: Capability, caller: Caller, mode: Mode, hasKey: HasKey): string | undefined {
  const { name, visibility } = capability;
  if (!sees(caller, visibility)) return `${name} needs ${visibility} visibility, and you have ${caller.visibility}.`;
  if (capability.isBeyondRunner && caller.entrance === "runner") return `${name} is not for the cell's own model.`;
  if (capability.action === "read") return undefined;

  const level = capability.action === "admin" ? "admin" : mode === "act" ? (capability.level ?? "act") : "build";
  if (!reaches(caller, level)) return `${name} needs level ${level} in ${mode} mode, and you have ${caller.level}.`;
  if (mode === "act" && !capability.isGovernance && !hasKey(capability.signer)) {
    return `${name} needs the ${capability.signer}'s key, which is not loaded.`;
  }
  return undefined;
}

/** The input of a request that this caller may make, parsed. Any other request is refused. */
export function permittedInput(capability: Capability, given: unknown, { cell, caller }: Context, mode: Mode) {
  const hasKey: HasKey = (role) => cell.keys[role] !== undefined;
  const denied = denial(capability, caller, mode, hasKey) ?? whyClosed(capability, cell.config.groups);
  if (denied !== undefined) throw new Refusal("permission", denied);
  if (capability.action !== "read" && !modesOf(capability).includes(mode)) {
    throw new Refusal("input", `${capability.name} has no ${mode} mode.`);
  }

  const { data, error } = capability.input.safeParse(given ?? {});
  if (error) throw new Refusal("input", describeIssues(error));
  return data;
}

export function offersAmong(
  capabilities: readonly Capability[],
  open: readonly GroupName[],
  caller: Caller,
  hasKey: HasKey,
): Offer[] {
  return capabilities.flatMap((capability) => {
    const modes = modesOf(capability).filter((mode) => denial(capability, caller, mode, hasKey) === undefined);
    const isUsable =
      capability.action === "read" ? denial(capability, caller, "act", hasKey) === undefined : modes.length > 0;
    return isUsable && isListed(capability, open) ? { capability, modes } : [];
  });
}
