import type { CellConfig } from "../../node/config.ts";

/** What a run of each skill costs, as the cell's file says it. While the group is closed nothing is for sale. */
export const pricesOf = ({ groups, policy }: CellConfig) =>
  new Map(groups.includes("x402") ? Object.entries(policy.x402.prices) : []);

export const pathOf = (skill: string) => `/x402/${skill}`;
