import { moveToDatabase } from "../../features/custody/move.ts";
import { command, grouped, shown } from "../terminal.ts";
import { custodyOptions, type StoreArguments } from "./options.ts";

export default (args: StoreArguments & { database: string }) =>
  command(args.json, async (terminal) => {
    const moved = await moveToDatabase(args.database, custodyOptions(args, terminal));
    terminal.line(`Moved and checked ${grouped(moved.rows)} rows. ${args.cell} now names ${moved.to}.`);
    terminal.line(`${shown(moved.from)} refuses the cell from now on. Start its node again.`);
    terminal.document(moved);
  });
