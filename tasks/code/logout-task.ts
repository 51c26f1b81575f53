import { atDesk } from "./desk.ts";
import { setLogin } from "./identity.ts";

export default (args: { json: boolean }) =>
  atDesk(args, async ({ store, terminal }) => {
    await setLogin(store, undefined);
    terminal.line("Logged out.");
    terminal.document({ wallet: null });
  });
