import { z } from "zod";
import { sees } from "../../node/caller.ts";
import { read } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { cellConfigSchema } from "../../node/config.ts";
import { address, hash, integer, wei } from "../../node/fields.ts";
import { findIdentity } from "../birth/identity.ts";
import { budgetUse, budgetUseSchema } from "../budget/books.ts";
import { readSafety, safetyView } from "../safety/view.ts";
import { heldSkills } from "../skills/held.ts";
import { livenessOf, livenessView } from "./liveness.ts";

const privateView = z.object({
  budget: budgetUseSchema,
  balances: z.object({ accountWei: wei, operatorWei: wei, guardianWei: wei }),
  openJobs: z.array(z.string()),
  openOperations: z.array(z.string()),
});

export const cellStatus = read({
  name: "cell_status",
  title: "Cell status",
  description:
    "Start here: who this cell is, whether it is alive and may act, the skills that it offers, and the policy that " +
    "its gates apply. Its operator also sees budgets, balances and unfinished work. Then tender_list finds work.",
  ercs: [8004, 8338, 8434, 8468],
  visibility: "public",
  input: z.strictObject({}),
  output: z.object({
    name: z.string(),
    account: address,
    roles: z.object({ owner: address, operator: address, guardian: address, recovery: address }),
    agentId: integer.nullable(),
    accountVersion: z.number(),
    liveness: livenessView,
    safety: safetyView,
    skills: z.array(z.object({ name: z.string(), tokenId: integer, packageHash: hash, offered: z.boolean() })),
    policy: cellConfigSchema.shape.policy.unwrap(),
    ...privateView.partial().shape,
  }),

  async read(_, { cell, caller }) {
    const { config, account, world, store } = cell;
    await cell.chain.pin.poll();
    const [roles, revision, liveness, safety, identity, skills, forOperator] = await Promise.all([
      rolesOf(cell),
      account.read("REVISION"),
      livenessOf(world, cell.address),
      readSafety(world, account),
      findIdentity(store),
      heldSkills(store),
      sees(caller, "operator") ? privateStatus(cell) : {},
    ]);
    return {
      name: config.name,
      account: cell.address,
      roles,
      agentId: identity?.agentId ?? null,
      accountVersion: Number(revision),
      liveness,
      safety,
      skills,
      policy: config.policy,
      ...forOperator,
    };
  },
});

/** As the account has them now, whatever the cell's file says. */
export async function rolesOf({ account }: Pick<Cell, "account">) {
  const [owner, operator, guardian, recovery] = await Promise.all([
    account.read("owner"),
    account.read("operator"),
    account.read("guardian"),
    account.read("recovery"),
  ]);
  return { owner, operator, guardian, recovery };
}

async function privateStatus(cell: Cell): Promise<z.output<typeof privateView>> {
  const { config, world, store } = cell;
  const [budget, accountWei, operatorWei, guardianWei, jobs, operations] = await Promise.all([
    budgetUse(cell),
    world.reader.balance(cell.address),
    world.reader.balance(config.identity.operator),
    world.reader.balance(config.identity.guardian),
    store.jobs.open(),
    store.operations.open(),
  ]);
  return {
    budget,
    balances: { accountWei, operatorWei, guardianWei },
    openJobs: jobs.map(({ id }) => id),
    openOperations: operations.map(({ keys }) => keys[0]),
  };
}
