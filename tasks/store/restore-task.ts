import { restore } from "../../features/custody/restore.ts";
import { PROGRAM } from "../invocation.ts";
import { command, grouped, shown } from "../terminal.ts";
import { custodyOptions, type StoreArguments } from "./options.ts";

export default (args: StoreArguments & { backup: string }) =>
  command(args.json, async (terminal) => {
    const restored = await restore(args.backup, custodyOptions(args, terminal));
    const { rows, store, takenAt, keys, leases, holds, jobs } = restored;
    terminal.line(`Restored ${grouped(rows)} rows to ${shown(store)}, as they were at ${takenAt}.`);
    const ended = {
      "API keys set aside": keys,
      "Leases revoked": leases,
      "Holds withdrawn": holds,
      "Jobs ended": jobs,
    };
    for (const [what, ids] of Object.entries(ended)) if (ids.length > 0) terminal.line(`${what}: ${ids.join(", ")}`);

    terminal.line("The cell does only what is due until its owner or guardian approves this:");
    terminal.line(`  ${PROGRAM} cell restore_confirm${keys.length > 0 ? ` --keys '${JSON.stringify(keys)}'` : ""}`);
    if (keys.length > 0) terminal.line("Leave out any key that you revoked after the backup.");
    terminal.document(restored);
  });
