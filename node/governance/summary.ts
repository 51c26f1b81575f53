import { type Address, isAddress, isAddressEqual } from "viem";
import { commandLine } from "../../core/formats/command-line.ts";
import { inUnits } from "../../core/tokens/amounts.ts";
import { knownUnitAt } from "../assets.ts";
import type { Context } from "../capability.ts";
import type { Cell } from "../cell.ts";
import type { Proposal, Spends } from "../gate.ts";
import { holderOf } from "./leases.ts";
import { entriesOf } from "./uses.ts";

export function showSpend(cell: Cell, asset: Address, amount: bigint): string {
  const unit = knownUnitAt(cell, asset);
  return unit ? inUnits(amount, unit) : `${amount} units of ${asset}`;
}

export const showSpends = (cell: Cell, spends: Spends) =>
  entriesOf(spends).map(([asset, amount]) => showSpend(cell, asset, amount));

export function contractName({ world, address }: Cell, to: Address | undefined): string {
  if (to === undefined) return "a new contract";
  if (isAddressEqual(to, address)) return "the cell's account";
  return Object.entries(world.addresses).find(([, at]) => at?.toLowerCase() === to.toLowerCase())?.[0] ?? to;
}

/** `It calls a, b.`, or nothing for an empty list. */
export const sentence = (opening: string, items: readonly string[] = []) =>
  items.length > 0 ? [`${opening} ${items.join(", ")}.`] : [];

/** The ids and addresses in an input. They say who gains by a payment, and can hold neither a secret nor a sentence. */
const subjectsIn = (input: Record<string, unknown>) =>
  Object.entries(input)
    .filter(([name, value]) =>
      typeof value === "string"
        ? isAddress(value, { strict: false })
        : typeof value === "bigint" && name.endsWith("Id"),
    )
    .map(([name, value]) => `${name} ${value}`);

/**
 * A plain account of what an act would do. The owner signs these words, and a release that would be told in others is
 * refused, so nothing that changes with time or the price of gas belongs here.
 */
export function summaryOf(proposal: Proposal, { cell, caller }: Pick<Context, "cell" | "caller">): string {
  const { capability, input, effects, spends, calls, later, isIrreversible } = proposal;
  const named = Object.entries(calls).map(([label, { to }]) => `${label} on ${contractName(cell, to)}`);
  return [
    `${holderOf(caller)} asks for ${capability.name} (${capability.title}).`,
    ...sentence("It names", subjectsIn(input)),
    ...sentence("It pays", showSpends(cell, spends)),
    ...sentence("It calls", named),
    ...sentence("Then come", later),
    ...sentence("It runs", effects.commands?.map(commandLine)),
    ...sentence("It works in", effects.folders),
    ...sentence("It uses the tools", effects.tools),
    ...sentence("It speaks to", effects.hosts),
    effects.says,
    effects.rollback === undefined
      ? isIrreversible && "It cannot be undone."
      : `The caller says that this would undo it: ${JSON.stringify(effects.rollback)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
