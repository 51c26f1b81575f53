import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOMY, startMarket } from "../gates/market.ts";
import { scratchDir } from "../support/files.ts";
import { storeFor } from "../support/postgres.ts";

/** Born cells of one world that share a store, each with a folder in one host's. `configs` overrides their files. */
export async function startTenants(configs) {
  const store = await storeFor(join(scratchDir(), "host.sqlite"));
  const folder = join(scratchDir(), "cells");
  mkdirSync(folder);
  const tenants = {};
  for (const [name, more] of Object.entries(configs)) {
    const runtime = { http: { rateLimitPerMinute: 100_000, ...more.http } };
    const config = { name, store, sharesStore: true, policy: { budget: ROOMY }, groups: more.groups ?? [], runtime };
    const rig = await startMarket({ config, on: Object.values(tenants)[0] });
    writeFileSync(join(rig.dir, "operator.key"), rig.privateKeys.operator, { mode: 0o600 });
    symlinkSync(rig.dir, join(folder, name));
    tenants[name] = rig;
  }
  const all = Object.values(tenants);
  return {
    ...tenants,
    folder,
    store,
    endpoints: all[0].endpoints,
    close: () => Promise.all(all.map((rig) => rig.close())),
  };
}
