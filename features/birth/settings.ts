import type { CellSettings } from "../../core/cell/creation.ts";
import type { ScopeGroup } from "../../core/cell/scope.ts";
import type { CellConfig } from "../../node/config.ts";

/** What the operator of a standalone cell may do: work and hire, but not join organizations or buy services. */
export const CELL_GROUPS = [
  "identity",
  "standing",
  "skills-provider",
  "labour",
  "demander",
  "service-provider",
] as const satisfies readonly ScopeGroup[];

/** The account that a cell's file describes. Its caps are the policy's, so the chain holds the node to its budget. */
export function settingsOf({ identity, policy }: CellConfig): Omit<CellSettings, "salt" | "specification"> {
  const { owner, operator, guardian, recovery } = identity;
  const { dailyValueWei, dailyGasWei } = policy.budget;
  return {
    owner,
    operator,
    guardian,
    recovery,
    dailyEtherCap: dailyValueWei,
    dailyGasCap: dailyGasWei,
    groups: CELL_GROUPS,
  };
}
