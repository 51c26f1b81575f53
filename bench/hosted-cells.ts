import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { numberToHex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import type { Endpoint } from "../core/chain/endpoints.ts";
import { bearCell } from "../features/birth/birth.ts";
import { type NewCell, newCell } from "../features/birth/new-cell.ts";
import { byRole } from "../node/keys/roles.ts";

type Site = Pick<NewCell, "world" | "store" | "rpc" | "overrides"> & { folder: string; endpoint: Endpoint };

/** Bears a cell in a folder of its own under a host's, with its operator's key beside it and its records in `store`. */
export async function bearHosted(name: string, { folder, endpoint, overrides, ...site }: Site): Promise<void> {
  const secrets = byRole(generatePrivateKey);
  const keys = byRole((role) => privateKeyToAccount(secrets[role]));
  const roles = byRole((role) => keys[role].address);
  const configPath = join(folder, name, "cell.config.json");

  await mkdir(join(folder, name), { recursive: true });
  await writeFile(join(folder, name, "operator.key"), secrets.operator, { mode: 0o600 });
  await newCell({ ...site, configPath, name, roles, overrides: { ...overrides, sharesStore: true } });
  for (const funded of [roles.owner, roles.operator]) {
    await endpoint.request({ method: "hardhat_setBalance", params: [funded, numberToHex(parseEther("100"))] });
  }
  await bearCell({ configPath, keys, endpoints: [endpoint] });
}
