import { isAddressEqual } from "viem";
import type { Call } from "../../core/chain/call.ts";
import { isWithin } from "../../core/files.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { Caller } from "../caller.ts";
import type { Context } from "../capability.ts";
import type { Cell } from "../cell.ts";
import { forNow, type Gate, type Objection, type Proposal } from "../gate.ts";
import { defaultLease, holderOf, type Lease, leasesOf, standingLease, statusOf } from "./leases.ts";
import { callsWithin } from "./nested-calls.ts";
import { contractName, showSpend } from "./summary.ts";
import { entriesOf, totalOf, usesOf } from "./uses.ts";

type Unleased = Omit<Proposal, "lease">;

const ASK = "Ask for a lease with lease_request.";

/**
 * The lease that an act falls under. A capability that was ever granted to a holder stays out of its default lease,
 * so that neither a revocation nor an expiry can widen what it may do.
 */
export async function leaseFor(proposal: Unleased, { cell, caller }: Context): Promise<Lease> {
  const { name, signer, isGovernance } = proposal.capability;
  const holder = holderOf(caller);
  if (signer !== "operator") return standingLease("own-key", holder);
  if (isGovernance) return standingLease("governance", holder);

  const stored = await leasesOf(cell.store).list(holder);
  const granted = stored.filter(
    ({ kind, capabilities }) => kind === "granted" && (capabilities?.includes(name) ?? true),
  );
  const live = granted.filter((lease) => statusOf(lease) === "live");
  const usual = live[0] ?? granted[0] ?? stored.find(({ kind }) => kind === "default") ?? defaultLease(holder);
  if (isOwed(proposal, caller, usual)) return standingLease("dues", holder);

  for (const lease of live) if ((await misfit({ ...proposal, lease }, cell.store, cell)) === undefined) return lease;
  return usual;
}

/** A caller's payment is never a mere due, and one whose lease was revoked keeps only what reduces risk. */
function isOwed({ effects, spends }: Unleased, { entrance }: Caller, lease: Lease): boolean {
  if (!effects.isDue) return false;
  if (entrance === "watcher") return true;
  const pays = effects.isConcession || entriesOf(spends).length > 0;
  return !pays && (effects.kind === "derisk" || statusOf(lease) !== "revoked");
}

/** Is there a live lease, and is the act within it? */
export const leaseGate: Gate = {
  name: "lease",
  admit: async (proposal, store, cell) =>
    (await whyEnded(store, proposal.lease.id)) ??
    (await misfit(proposal, store, cell)) ??
    (await tooManyOutsideRuns(proposal, store, cell)),
};

export async function whyEnded(store: CellStore, id: string): Promise<string | undefined> {
  const lease = await leasesOf(store).find(id);
  const status = lease ? statusOf(lease) : "live";
  return status === "live" ? undefined : `The lease ${id} is ${status}. ${ASK}`;
}

async function misfit(proposal: Proposal, store: CellStore, cell: Cell): Promise<string | undefined> {
  const { lease, calls } = proposal;
  return (
    outOfBounds(proposal) ?? strayCall(lease, Object.values(calls), cell) ?? (await overdrawn(proposal, store, cell))
  );
}

const lacks = ({ id }: Pick<Lease, "id">, what: string) => `The lease ${id} does not cover ${what}. ${ASK}`;

function outOfBounds({ lease, effects: { hosts = [], folders = [], commands = [] } }: Proposal): string | undefined {
  const host = hosts.find((each) => lease.hosts?.includes(each.toLowerCase()) === false);
  if (host !== undefined) return lacks(lease, `the host ${host}`);

  const folder = folders.find((each) => !lease.folders.some((leased) => isWithin(leased, each)));
  if (folder !== undefined) return lacks(lease, `the folder ${folder}`);

  const command = commands.find(([program = ""]) => !lease.commands.includes(program));
  return command && lacks(lease, `the program ${command[0]}`);
}

/** The first of these calls, or of those inside them, that goes to a contract which the lease does not name. */
export function strayCall(lease: Pick<Lease, "id" | "contracts">, calls: readonly Call[], cell: Cell) {
  if (lease.contracts === undefined) return undefined;
  const allowed = [cell.address, ...lease.contracts];
  const stray = calls.flatMap(callsWithin).find(({ to }) => !(to && allowed.some((each) => isAddressEqual(each, to))));
  return stray && lacks(lease, contractName(cell, stray.to));
}

async function overdrawn({ lease, spends, earlier }: Proposal, store: CellStore, cell: Cell) {
  const { id, calls, spend } = lease;
  const planned = earlier.filter((step) => step.lease.id === id);
  if (calls !== undefined && (await usesOf(store).calls(id)) + planned.length >= calls) {
    return `The lease ${id} allows ${calls} calls, and has none left for this. ${ASK}`;
  }
  if (spend === undefined || entriesOf(spends).length === 0) return undefined;

  const spent = totalOf([await usesOf(store).spent(id), ...planned.map((step) => step.spends)]);
  for (const [asset, amount] of entriesOf(spends)) {
    const left = (spend[asset] ?? 0n) - (spent[asset] ?? 0n);
    if (amount > left)
      return `This pays ${showSpend(cell, asset, amount)}, and the lease ${id} has ${showSpend(cell, asset, left)} left. ${ASK}`;
  }
  return undefined;
}

/** Anyone can post a tender, so this limit is the whole cell's, under any lease. */
async function tooManyOutsideRuns(proposal: Proposal, store: CellStore, cell: Cell): Promise<Objection | undefined> {
  if (!proposal.effects.isOutsideRun) return undefined;
  const { dailyOutsideRuns } = cell.config.governance;
  const planned = proposal.earlier.filter(({ effects }) => effects.isOutsideRun).length;
  if ((await usesOf(store).outsideRunsToday()) + planned < dailyOutsideRuns) return undefined;
  return forNow(
    `Skills may run on an MCP server or a model ${dailyOutsideRuns} times in 24 hours (governance.dailyOutsideRuns).`,
  );
}
