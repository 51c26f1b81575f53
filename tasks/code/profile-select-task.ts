import { selectProfile } from "../../agent/models/local/profile.ts";
import { command } from "../terminal.ts";

export default (args: { name: string; json: boolean }) =>
  command(args.json, async (terminal) => {
    const name = await selectProfile(args.name);
    terminal.line(`${name} is the default profile.`);
    terminal.document({ name, isDefault: true });
  });
