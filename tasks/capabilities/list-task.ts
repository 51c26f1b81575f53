import { existsSync } from "node:fs";
import { offersAmong } from "../../node/catalog/permission.ts";
import { loadConfig } from "../../node/config-file.ts";
import { describeOffer } from "../../node/entrances/http/listing.ts";
import { GROUP_NAMES } from "../../node/groups.ts";
import { cellOption } from "../cell/options.ts";
import { columns, command } from "../terminal.ts";
import { callerOf, type ViewArguments } from "./caller.ts";
import { CAPABILITIES } from "./lookup.ts";

export default (args: ViewArguments & { cell: string; public: boolean; json: boolean }) =>
  command(args.json, async (terminal) => {
    const caller = callerOf(args.public ? { ...args, caller: "anonymous" } : args);
    const hasCell = args.cell !== cellOption.defaultValue || existsSync(args.cell);
    const open = hasCell ? (await loadConfig(args.cell)).groups : [];
    const capabilities = offersAmong(CAPABILITIES, open, caller, () => true).map(describeOffer);
    const { id, level, visibility } = caller;
    const listing = { caller: { id, level, visibility }, capabilities };

    terminal.document(listing);
    if (!args.json) {
      const rows = capabilities.map(({ name, action, visibility, title }) => [name, action, visibility, title]);
      for (const line of columns([["Capability", "Action", "Visibility", "What it does"], ...rows]))
        terminal.line(line);
      terminal.line(["`foga cell <capability> --help` shows one's options.", "dim"]);
      const closed = GROUP_NAMES.filter((name) => !open.includes(name)).join(", ");
      if (closed) terminal.line([`Closed groups: ${closed}. \`foga cell group_open\` opens one.`, "dim"]);
    }
    return listing;
  });
