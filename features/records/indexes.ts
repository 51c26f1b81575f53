import type { Migrations } from "../../core/store/schema.ts";

/** The kernel indexes each filter alone. Without these, two filters that seldom meet would read every decision. */
const COMBINATIONS = [
  ["caller", "capability"],
  ["caller", "verdict"],
  ["capability", "verdict"],
  ["caller", "capability", "verdict"],
];

export const recordsMigrations: Migrations = {
  "0002-records": {
    async up(db) {
      for (const filters of COMBINATIONS) {
        const index = db.schema.createIndex(`decisions_by_${filters.join("_")}`);
        await index
          .on("decisions")
          .columns(["cell", ...filters, "seq"])
          .execute();
      }
    },
  },
};
