import type { Address } from "viem";
import type { Migrations } from "../core/store/schema.ts";
import { accessMigrations } from "./access/tables.ts";
import type { CellConfig } from "./config.ts";
import { a2aMigrations } from "./entrances/a2a/tables.ts";
import type { Feature } from "./feature.ts";
import { followerMigrations } from "./follower/tables.ts";
import { governanceMigrations } from "./governance/tables.ts";

/** The node's own tables, and its features'. */
export const migrationsOf = (features: readonly Feature[]): Migrations =>
  Object.assign(
    {},
    followerMigrations,
    accessMigrations,
    governanceMigrations,
    a2aMigrations,
    ...features.map(({ migrations }) => migrations),
  );

/** What a store that several cells keep says in place of its cell. */
export const SHARED = "many";

/** Whose store a cell's file takes its own to be. A store refuses a file that takes it for another's. */
export const tenancyOf = ({ sharesStore }: CellConfig, address: Address) => ({ cell: sharesStore ? SHARED : address });
