import { z } from "zod";
import type { Permission } from "../../core/cell/permissions.ts";
import { birthPermissions, nameOfPair, type ScopeGroup } from "../../core/cell/scope.ts";
import { FogaError } from "../../core/errors.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { scopeOf } from "../../node/groups.ts";
import { recurring } from "../../node/recurring.ts";
import { CELL_GROUPS } from "../birth/settings.ts";

/** The pairs that the account lacks, each with the flags that it lacks. By default, of all that the cell has open. */
export async function missingPairs(
  { account, address, world, config }: Cell,
  groups: readonly ScopeGroup[] = [...CELL_GROUPS, ...scopeOf(config.groups)],
): Promise<Permission[]> {
  const pairs = await Promise.all(
    birthPermissions(world, address, groups).map(async ({ target, selector, flags }) => {
      const present = await account.read("permissionOf", [target, selector]);
      return { target, selector, flags: flags & ~present };
    }),
  );
  return pairs.filter(({ flags }) => flags !== 0);
}

const opened = (pairs: Permission[], { world }: Cell) => pairs.map((pair) => nameOfPair(world, pair));

export const scopeOpen = write({
  name: "scope_open",
  title: "Open what the node needs",
  description:
    "Opens to the operator each call that this release needs and the account does not allow, including any that " +
    "the owner closed. `foga node preflight` names them first.",
  ercs: [],
  visibility: "operator",
  admin: "owner",
  input: z.strictObject({}),
  output: z.object({ opened: z.array(z.string()), txHash: z.string() }),
  jobIdOf: recurring("scope_open"),

  async plan(_, { cell }) {
    const pairs = await missingPairs(cell);
    if (pairs.length === 0) throw new FogaError("The account already allows every call that the node needs.");
    return { terms: { pairs }, effects: {} };
  },

  *flow({ pairs }, { cell, key }) {
    yield { by: key, calls: { open: cell.account.call("setPermissions", [pairs, true]) } };
  },

  conclude: async ({ pairs }, { cell, txHash }) => ({ opened: opened(pairs, cell), txHash }),
  preview: ({ pairs }, { cell }) => ({ opened: opened(pairs, cell), txHash: "0x" }),
});
