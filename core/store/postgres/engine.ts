import {
  type ColumnDefinitionNode,
  DataTypeNode,
  HandleEmptyInListsPlugin,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  RawNode,
  replaceWithNoncontingentExpression,
} from "kysely";
import type { Engine } from "../engine.ts";
import type { Database, Tables } from "../schema.ts";
import { advisoryClaims } from "./claims.ts";
import { driverFor } from "./driver.ts";
import { serverAt } from "./server.ts";

/** A migration means what it does in SQLite: an integer has 64 bits, and text sorts by its bytes. */
const COLUMN_TYPES: Record<string, string> = { integer: "bigint", text: 'text collate "C"' };

class Compiler extends PostgresQueryCompiler {
  protected override visitColumnDefinition(column: ColumnDefinitionNode): void {
    const type = DataTypeNode.is(column.dataType) ? COLUMN_TYPES[column.dataType.dataType] : undefined;
    super.visitColumnDefinition(type ? { ...column, dataType: RawNode.createWithSql(type) } : column);
  }
}

/** The migrations' transaction has its party's lock, and needs no other. */
class Adapter extends PostgresAdapter {
  override async acquireMigrationLock() {}
  override async releaseMigrationLock() {}
}

/** Kysely over PostgreSQL, set up so that the queries and migrations written for SQLite mean the same. */
export function postgresEngine(url: string): Engine {
  const server = serverAt(url);
  const { claims, fence, releaseAll } = advisoryClaims(server);
  const databases = new Map<string, Database>();

  const open = (party: string) =>
    new Kysely<Tables>({
      dialect: {
        createDriver: () => driverFor(party, server, fence),
        createAdapter: () => new Adapter(),
        createQueryCompiler: () => new Compiler(),
        createIntrospector: (db) => new PostgresIntrospector(db),
      },
      plugins: [new HandleEmptyInListsPlugin({ strategy: replaceWithNoncontingentExpression })],
    });

  return {
    databaseOf(party) {
      const db = databases.get(party) ?? open(party);
      databases.set(party, db);
      return db;
    },
    claims,
    close: () => releaseAll().then(server.close),
  };
}
