import type { Address } from "viem";
import { z } from "zod";
import type { Permission } from "../../core/cell/permissions.ts";
import { closablePermissions, nameOfPair } from "../../core/cell/scope.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { type Acting, type Done, read, write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { setGroups } from "../../node/config-file.ts";
import { GROUP_NAMES, GROUPS, type GroupName, scopeOf } from "../../node/groups.ts";
import { recurring } from "../../node/recurring.ts";
import { CELL_GROUPS } from "../birth/settings.ts";
import { missingPairs } from "../identity/scope.ts";
import { appointDelegate, delegatePairs, findDelegate, owesShares } from "../swarms/delegate.ts";

const groupName = z.enum(GROUP_NAMES);

export const groupList = read({
  name: "group_list",
  title: "List the tool groups",
  description:
    "Says which groups of tools this cell has open. The tools of a closed group are not listed, and only the " +
    "cell's owner can open it.",
  ercs: [],
  visibility: "caller",
  input: z.strictObject({}),
  output: z.object({
    groups: z.array(z.object({ name: groupName, isOpen: z.boolean(), about: z.string(), tools: z.array(z.string()) })),
  }),

  async read(_, { cell, catalog }) {
    const capabilities = catalog.features.flatMap((feature) => feature.capabilities ?? []);
    const groups = GROUP_NAMES.map((name) => ({
      name,
      isOpen: cell.config.groups.includes(name),
      about: GROUPS[name].about,
      tools: capabilities.filter(({ group }) => group === name).map((capability) => capability.name),
    }));
    return { groups };
  },
});

type Change = {
  named: GroupName[];
  isOpening: boolean;
  pairs: Permission[];
  /** The delegate whose pair changes too, or "new" for one that must first be appointed. */
  delegate?: Address | "new";
  /** The delegate should close, and cannot yet. */
  isKept?: boolean;
};

const LEADING = "swarm-leading";
const UNAPPOINTED = { address: "new", isOpen: false } as const;
const SEEN = "A node that runs on this file sees the change at once.";
const KEPT = "The delegate stays open while a swarm's reward is to be shared. Close swarm-leading again after that.";

const groupsAfter = (open: readonly GroupName[], { named, isOpening }: Pick<Change, "named" | "isOpening">) =>
  GROUP_NAMES.filter((name) => (named.includes(name) ? isOpening : open.includes(name)));

const summaryOf = (change: Change, { config, world }: Cell) => ({
  open: groupsAfter(config.groups, change),
  calls: [...change.pairs.map((pair) => nameOfPair(world, pair)), ...(change.delegate ? ["delegate.execute"] : [])],
  next: change.isKept ? KEPT : SEEN,
});

/** All that opening and closing have in common. */
const switching = {
  ercs: [],
  visibility: "operator",
  admin: "owner",
  input: z.strictObject({ group: z.array(groupName).min(1).max(GROUP_NAMES.length).describe("One or several") }),
  output: z.object({
    open: z.array(groupName).describe("The groups that are open now."),
    calls: z.array(z.string()).describe("What changed on the account's allow-list."),
    next: z.string(),
    txHash: z.string(),
  }),

  *flow({ pairs: fixed, isOpening, delegate }: Change, { cell, key }: Acting): Flow<void> {
    const appointed = delegate === "new" ? yield* appointDelegate(key, cell) : delegate;
    const pairs = appointed ? [...fixed, ...delegatePairs(cell, appointed)] : fixed;
    if (pairs.length > 0) yield { by: key, calls: { scope: cell.account.call("setPermissions", [pairs, isOpening]) } };
  },

  async conclude(change: Change, { cell, txHash }: Done<void>) {
    cell.config.groups = await setGroups(cell.configPath, (open) => groupsAfter(open, change));
    return { ...summaryOf(change, cell), txHash };
  },

  preview: (change: Change, { cell }: { cell: Cell }) => ({ ...summaryOf(change, cell), txHash: "0x" }),
} as const;

export const groupOpen = write({
  ...switching,
  name: "group_open",
  title: "Open a group of tools",
  description:
    "Names the group in the cell's file, so that callers see its tools, and opens to the operator the calls that " +
    "they make. group_list says what each group is for.",
  jobIdOf: recurring("group_open"),

  async plan({ group: named }, { cell }) {
    const pairs = await missingPairs(cell, scopeOf(named));
    const found = named.includes(LEADING) ? ((await findDelegate(cell)) ?? UNAPPOINTED) : undefined;
    const delegate = found?.isOpen ? undefined : found?.address;
    if (pairs.length === 0 && !delegate && named.every((name) => cell.config.groups.includes(name))) {
      throw new FogaError(`Already open: ${named.join(", ")}.`);
    }
    return { terms: { named, isOpening: true, pairs, delegate }, effects: {} };
  },
});

export const groupClose = write({
  ...switching,
  name: "group_close",
  title: "Close a group of tools",
  description:
    "Hides the group's tools, and closes to the operator the calls that no other open group needs. The cell can " +
    "still leave what it has joined and collect what it is owed.",
  jobIdOf: recurring("group_close"),

  async plan({ group: named }, { cell }) {
    const staying = [...CELL_GROUPS, ...scopeOf(groupsAfter(cell.config.groups, { named, isOpening: false }))];
    const closable = closablePermissions(cell.world, scopeOf(named), staying);
    const present = await Promise.all(
      closable.map(({ target, selector }) => cell.account.read("permissionOf", [target, selector])),
    );
    const pairs = closable.filter(({ flags }, index) => flags & (present[index] ?? 0));
    const found = named.includes(LEADING) ? await findDelegate(cell) : undefined;
    const isKept = found?.isOpen && (await owesShares(cell));
    const delegate = found?.isOpen && !isKept ? found.address : undefined;
    if (pairs.length === 0 && !delegate && !named.some((name) => cell.config.groups.includes(name))) {
      if (isKept) throw new FogaError(KEPT);
      throw new FogaError(`Already closed: ${named.join(", ")}.`);
    }
    return { terms: { named, isOpening: false, pairs, delegate, isKept }, effects: {} };
  },
});
