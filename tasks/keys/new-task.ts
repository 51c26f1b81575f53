import { resolve } from "node:path";
import { english, generateMnemonic } from "viem/accounts";
import { addressesOf, phrasePath, roleKeys } from "../genesis/roles.ts";
import { PROGRAM } from "../invocation.ts";
import { command } from "../terminal.ts";
import { saveSecret } from "./secret-file.ts";
import { printRoles } from "./show-task.ts";

export default function newTask({ out, json }: { out?: string; json: boolean }) {
  return command(json, async (terminal) => {
    const path = resolve(out ?? phrasePath());
    const phrase = generateMnemonic(english);
    await saveSecret(path, phrase);

    const keys = roleKeys(false, { FOGA_MNEMONIC: phrase });
    terminal.line(`The phrase is in ${path}. Back it up: nobody else has it.`);
    printRoles(terminal, keys);
    if (process.env.FOGA_MNEMONIC) terminal.line("Unset FOGA_MNEMONIC, which would be used instead.");
    if (path !== phrasePath()) terminal.line(`To use it, set FOGA_MNEMONIC_FILE to ${path}.`);
    terminal.line(`Fund W alone. \`${PROGRAM} genesis preflight --network <name>\` says with how much.`);
    terminal.document({ file: path, addresses: addressesOf(keys) });
  });
}
