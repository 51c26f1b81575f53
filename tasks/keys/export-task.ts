import { join, resolve } from "node:path";
import { privateKeyToAddress } from "viem/accounts";
import { fogaHome } from "../../core/places.ts";
import { choice } from "../genesis/options.ts";
import { privateKeysOf, ROLES } from "../genesis/roles.ts";
import { command } from "../terminal.ts";
import { saveSecret } from "./secret-file.ts";

export default function exportTask(args: { role?: string; out?: string; json: boolean }) {
  return command(args.json, async (terminal) => {
    const role = choice("--role", args.role ?? "", ROLES);
    const key = privateKeysOf(false)[role];
    const path = resolve(args.out ?? join(fogaHome(), `${role}.key`));
    await saveSecret(path, key);

    const address = privateKeyToAddress(key);
    terminal.line(`The key of ${role}, ${address}, is in ${path}.`);
    terminal.document({ role, address, file: path });
  });
}
