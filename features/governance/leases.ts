import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { assetsOf } from "../../node/assets.ts";
import { sees, seesRecordOf } from "../../node/caller.ts";
import { type Context, read, write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { defaultLease, holderOf, type Lease, leasesOf, statusOf, WITNESSES } from "../../node/governance/leases.ts";
import { contractName, showSpends } from "../../node/governance/summary.ts";
import { usesOf } from "../../node/governance/uses.ts";
import { recurring } from "../../node/recurring.ts";

const names = z.array(z.string());

/** Null stands for no limit of the lease's own. */
const leaseView = z.object({
  leaseId: z.string(),
  holder: z.string(),
  status: z.enum(["live", "revoked", "expired"]),
  capabilities: names.nullable(),
  contracts: names.nullable(),
  hosts: names.nullable(),
  folders: names,
  commands: names,
  tools: names,
  calls: z.int().nullable(),
  spend: names.nullable(),
  used: z.object({ calls: z.int(), spend: names }).nullable(),
  witness: z.enum(WITNESSES),
  expiresAt: z.string().nullable(),
  grantedBy: z.string().nullable().describe("Null for a default lease"),
});

async function viewLease(lease: Lease, cell: Cell): Promise<z.output<typeof leaseView>> {
  const { id, holder, folders, commands, tools, witness, spend, expiresAt } = lease;
  const uses = usesOf(cell.store);
  return {
    leaseId: id,
    holder,
    status: statusOf(lease),
    capabilities: lease.capabilities ?? null,
    contracts: lease.contracts?.map((address) => contractName(cell, address)) ?? null,
    hosts: lease.hosts ?? null,
    folders,
    commands,
    tools,
    calls: lease.calls ?? null,
    spend: spend ? showSpends(cell, spend) : null,
    used:
      lease.kind === "granted" ? { calls: await uses.calls(id), spend: showSpends(cell, await uses.spent(id)) } : null,
    witness,
    expiresAt: expiresAt === undefined ? null : new Date(expiresAt).toISOString(),
    grantedBy: lease.grantedBy ?? null,
  };
}

/** Those who are known to be able to act: the local ones, the watchers, the keys and the signers in the cell's file. */
async function knownHolders({ cell: { store, config }, catalog }: Context): Promise<string[]> {
  const watchers = catalog.features.flatMap(({ watchers = [] }) => watchers);
  const keys = (await apiKeys(store).list()).filter(({ level }) => level === "act");
  const signers = config.access.signers.allow.filter(({ level, address }) => level === "act" && address);
  return [
    ...["cli", "operator", "runner"],
    ...watchers.map(({ name }) => holderOf({ id: "watcher", watcher: name })),
    ...keys.map(({ id }) => `key:${id}`),
    ...signers.map(({ address }) => `signer:${address}`),
  ];
}

export const leaseList = read({
  name: "lease_list",
  title: "Leases",
  description: "Your leases: what you may do, where, how much and until when. Read it after a refusal at `lease`.",
  ercs: [],
  visibility: "caller",
  input: z.strictObject({}),
  output: z.object({ leases: z.array(leaseView) }),

  async read(_, context) {
    const { cell, caller } = context;
    const seesAll = sees(caller, "operator");
    const stored = await leasesOf(cell.store).list(seesAll ? undefined : caller.id);
    const defaults = (seesAll ? await knownHolders(context) : [caller.id]).map(defaultLease);

    // Amounts are shown in whole tokens once their decimals are known.
    if (stored.some(({ spend }) => spend)) await assetsOf(cell);
    const leases = [...stored, ...defaults.filter(({ id }) => !stored.some((lease) => lease.id === id))];
    return { leases: await Promise.all(leases.map((lease) => viewLease(lease, cell))) };
  },
});

export const leaseRevoke = write({
  name: "lease_revoke",
  title: "Revoke a lease",
  description:
    "Ends a lease at once, and for good: what it covered needs a new grant. The operator can revoke anyone's, and " +
    "others their own.",
  ercs: [],
  visibility: "caller",
  isGovernance: true,
  input: z.strictObject({ leaseId: z.string().trim().min(1).max(160).describe("As in lease_list") }),
  output: z.object({ leaseId: z.string(), holder: z.string() }),
  jobIdOf: recurring("lease_revoke"),

  async plan({ leaseId }, { cell, caller }) {
    const lease = await leasesOf(cell.store).find(leaseId);
    if (lease === undefined || !seesRecordOf(caller, lease.holder)) {
      throw new FogaError(`You have no lease ${leaseId}.`, { next: "lease_list shows those there are." });
    }
    if (statusOf(lease) !== "live") throw new FogaError(`The lease ${leaseId} is already ${statusOf(lease)}.`);
    return { terms: lease, effects: {} };
  },

  async conclude(lease, { cell, caller }) {
    await leasesOf(cell.store).revoke(lease, caller.id);
    return { leaseId: lease.id, holder: lease.holder };
  },

  preview: ({ id, holder }) => ({ leaseId: id, holder }),
});
