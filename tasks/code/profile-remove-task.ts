import { removeProfile } from "../../agent/models/local/profile.ts";
import { command } from "../terminal.ts";

export default (args: { name: string; json: boolean }) =>
  command(args.json, async (terminal) => {
    const name = await removeProfile(args.name);
    terminal.line(`Removed ${name}. What it fetched stays in the cache.`);
    terminal.document({ name, isRemoved: true });
  });
