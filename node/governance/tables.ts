import type { Kysely } from "kysely";
import type { Migrations } from "../../core/store/schema.ts";
import type { CellStore } from "../../core/store/store.ts";

/** Times are Unix milliseconds. */
type Tables = {
  /** Those that were granted, and the defaults that were revoked. */
  leases: { cell: string; id: string; holder: string; at: number; detail: string };
  /** What accepted jobs have taken of their leases. `spends` is null where nothing was paid. */
  lease_uses: {
    cell: string;
    job: string;
    lease: string;
    at: number;
    spends: string | null;
    is_vouched: number;
    is_outside: number;
  };
  holds: {
    cell: string;
    id: string;
    caller: string;
    request: string;
    job: string;
    status: string;
    at: number;
    expires_at: number;
    detail: string;
  };
};

export const governanceTables = ({ db }: Pick<CellStore, "db">) => db.withTables<Tables>();

export const governanceMigrations: Migrations = {
  "0002-governance": {
    async up({ schema }: Kysely<unknown>) {
      const table = (name: string, key: "id" | "job") =>
        schema
          .createTable(name)
          .addColumn("cell", "text", (column) => column.notNull())
          .addColumn(key, "text", (column) => column.notNull())
          .addColumn("at", "bigint")
          .addPrimaryKeyConstraint(`${name}_key`, ["cell", key]);
      const index = (name: string, column: string, ...rest: string[]) =>
        schema
          .createIndex(`${name}_by_${column}`)
          .on(name)
          .columns(["cell", column, ...rest]);

      const statements = [
        table("leases", "id").addColumn("holder", "text").addColumn("detail", "text"),
        index("leases", "holder"),
        table("lease_uses", "job")
          .addColumn("lease", "text")
          .addColumn("spends", "text")
          .addColumn("is_vouched", "integer")
          .addColumn("is_outside", "integer"),
        index("lease_uses", "lease"),
        index("lease_uses", "at"),
        table("holds", "id")
          .addColumn("caller", "text")
          .addColumn("request", "text")
          .addColumn("job", "text")
          .addColumn("status", "text")
          .addColumn("expires_at", "bigint")
          .addColumn("detail", "text"),
        index("holds", "request", "at"),
        index("holds", "job", "at"),
        index("holds", "status", "expires_at"),
        index("holds", "at"),
      ];
      for (const statement of statements) await statement.execute();
    },
  },
};
