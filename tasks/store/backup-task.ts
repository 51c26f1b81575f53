import { backUp } from "../../features/custody/backup.ts";
import { command, grouped } from "../terminal.ts";
import { custodyOptions, type StoreArguments } from "./options.ts";

export default (args: StoreArguments & { backup: string }) =>
  command(args.json, async (terminal) => {
    const made = await backUp(args.backup, custodyOptions(args, terminal));
    terminal.line(
      `Wrote and checked ${grouped(made.rows)} rows in ${args.backup}. It holds secrets, so keep it private.`,
    );
    terminal.line("The wallet, the cell's file and its skills' folders are not in it.");
    terminal.document({ path: args.backup, ...made });
  });
