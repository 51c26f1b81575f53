import assert from "node:assert/strict";
import { sql } from "kysely";
import { openStore } from "../../core/store/store.ts";
import { FEATURES } from "../../features/index.ts";
import { migrationsOf } from "../../node/tables.ts";

/** What follows from the chain, or from files that it names, and so is anyone's. Only such a table may be added here. */
const INDEX = [
  ...["origin", "cursors", "changes"],
  ...["tenders", "tender_credits", "tender_funders", "tender_results", "tender_submissions", "tender_uris"],
  ...["agents", "agent_wallets", "peer_payments", "peer_ratings", "peer_reputations", "peer_standings", "search_terms"],
  ...["skill_tokens", "skill_versions", "service_calls", "service_cases", "outcomes"],
  ...["swarms", "swarm_seats", "issues", "issue_voters"],
];

/** The index books every account's payments, and a cell adds its fees and sales under its own account. */
const BY_ACCOUNT = ["ledger", "ledger_totals"];

describe("a store's tables", () => {
  it("each name their cell, in every row and every unique key, unless they are the chain's index", async () => {
    const store = await openStore(":memory:", migrationsOf(FEATURES));
    const ask = async (text) => (await sql.raw(text).execute(store.db)).rows;
    const tables = (await store.db.introspection.getTables()).map(({ name }) => name);

    const unnamed = [];
    for (const table of tables) {
      const keys = await ask(
        `select group_concat(part.name) as columns from pragma_index_list('${table}') list, pragma_index_info(list.name) part
         where list."unique" group by list.name`,
      );
      const owner = BY_ACCOUNT.includes(table) ? "account" : "cell";
      if (keys.length === 0 || keys.some(({ columns }) => !columns.split(",").includes(owner))) unnamed.push(table);
    }
    await store.close();
    assert.deepEqual(unnamed.sort(), INDEX.toSorted());
  });
});
