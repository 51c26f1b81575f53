import type { CustodyOptions } from "../../features/custody/stores.ts";
import { FEATURES } from "../../features/index.ts";
import { grouped, type Terminal } from "../terminal.ts";

export type StoreArguments = { cell: string; json: boolean };

export const custodyOptions = ({ cell }: StoreArguments, terminal: Terminal): CustodyOptions => ({
  configPath: cell,
  features: FEATURES,
  onTable: (table, rows) => terminal.line([`  ${table.padEnd(20)}${grouped(rows).padStart(12)}`, "dim"]),
});
