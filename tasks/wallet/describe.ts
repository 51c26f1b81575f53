import { inEther } from "../../core/amounts.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { ROLES } from "../../node/keys/roles.ts";
import { keptAs, type Wallet } from "../../node/keys/wallet.ts";
import { columns, shown, type Terminal } from "../terminal.ts";

/** Prints each role's address, how its key is kept and, given a chain, its balance. */
export async function describeWallet(terminal: Terminal, { dir, addresses }: Wallet, chain?: Chain): Promise<void> {
  const rows = await Promise.all(
    ROLES.map(async (role) => ({
      role,
      key: await keptAs(dir, role),
      balance: await chain?.reader.balance(addresses[role]),
    })),
  );

  terminal.line(`Wallet ${shown(dir)}`);
  const cells = rows.map(({ role, key, balance }) => [
    role,
    addresses[role],
    key,
    balance === undefined ? "" : inEther(balance),
  ]);
  for (const line of columns(cells)) terminal.line("  ", line);

  const column = (name: "key" | "balance") => Object.fromEntries(rows.map((row) => [row.role, row[name]]));
  terminal.document({
    dir,
    addresses,
    keys: column("key"),
    ...(chain && { chainId: chain.id, balancesWei: column("balance") }),
  });
}
