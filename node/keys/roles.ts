import type { Role } from "../cell.ts";

export const ROLES = ["owner", "operator", "guardian"] as const satisfies readonly Role[];

export type ByRole<T> = Record<Role, T>;

export const byRole = <T>(make: (role: Role) => T): ByRole<T> => ({
  owner: make("owner"),
  operator: make("operator"),
  guardian: make("guardian"),
});

/** The keys that no node holds. */
export const COLD_ROLES = ["owner", "guardian"] as const satisfies readonly Role[];
