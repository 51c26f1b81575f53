import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { moveToDatabase } from "../../features/custody/move.ts";
import { loadConfig } from "../../node/config-file.ts";
import { usualSealPath } from "../audit/report.ts";
import { command, grouped, shown } from "../terminal.ts";
import { custodyOptions, type StoreArguments } from "./options.ts";

export default (args: StoreArguments & { database: string }) =>
  command(args.json, async (terminal) => {
    const config = await loadConfig(args.cell);
    const moved = await moveToDatabase(args.database, custodyOptions(args, terminal));

    // A witness's seal is looked for beside the store, and a database has no folder.
    const sealFor = (store: string) =>
      usualSealPath({ config: { ...config, store }, configPath: args.cell }, moved.cell);
    if (existsSync(sealFor(config.store))) await cp(sealFor(config.store), sealFor(args.database), { force: false });

    terminal.line(`Moved and checked ${grouped(moved.rows)} rows. ${args.cell} now names ${moved.to}.`);
    terminal.line(`${shown(moved.from)} refuses the cell from now on. Start its node again.`);
    terminal.document(moved);
  });
