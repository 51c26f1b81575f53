import { addressesOf, type RoleKeys, roleKeys } from "../genesis/roles.ts";
import { columns, command, type Terminal } from "../terminal.ts";

export function printRoles(terminal: Terminal, keys: RoleKeys): void {
  for (const row of columns(Object.entries(addressesOf(keys)))) terminal.line("  ", row);
}

export default function showTask({ json }: { json: boolean }) {
  return command(json, async (terminal) => {
    const keys = roleKeys(false);
    printRoles(terminal, keys);
    terminal.document({ addresses: addressesOf(keys) });
  });
}
