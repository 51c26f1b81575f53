import { z } from "zod";
import { documentsStatus } from "../../features/documents/status.ts";
import { type Checks, fail, notTested, pass, warn } from "./check.ts";

const FETCH_TIMEOUT_MS = 10_000;

export const documentChecks: Checks = {
  async built(cell) {
    const { manifest, stale } = await documentsStatus(cell);
    if (manifest === null) return warn("They are not built. `foga cell docs publish` builds and publishes them.");
    if (stale.length > 0) return warn(`Out of date: ${stale.join(", ")}. Run \`foga cell docs publish\`.`);
    return pass(`Version ${manifest.version}.`);
  },

  async committed(cell) {
    const { pending } = await documentsStatus(cell);
    if (pending.length === 0) return pass("The chain commits to each.");
    return warn(`The chain has another ${pending.join(", ")}. Run \`foga cell docs publish\`.`);
  },
};

const health = z.object({ ok: z.boolean(), account: z.string(), chainId: z.number() });

export const publicChecks: Checks = {
  async url({ config }) {
    const { publicUrl } = config.runtime.http;
    if (publicUrl === undefined)
      return warn("runtime.http.publicUrl is not set, so other agents cannot find the node.");
    return publicUrl.startsWith("https:")
      ? pass(publicUrl)
      : warn(`${publicUrl} has no TLS, so API keys travel in clear.`);
  },

  async reachable({ config, address, chain }, { mayFetch }) {
    const { publicUrl } = config.runtime.http;
    if (publicUrl === undefined) return notTested("There is no public URL.");
    if (!mayFetch) return notTested("Nothing was to be fetched.");

    const url = `${publicUrl.replace(/\/+$/, "")}/healthz`;
    const signal = AbortSignal.timeout(FETCH_TIMEOUT_MS);
    const response = await fetch(url, { signal, redirect: "manual" }).catch(() => undefined);
    if (response === undefined)
      return warn(`${url} does not answer. That is as it should be until the node is served.`);
    if (response.status === 403) {
      return fail(`${url} refuses the host that it is called by. Add your proxy's to runtime.http.allowedHosts.`);
    }

    const { data } = health.safeParse(await response.json().catch(() => undefined));
    if (data === undefined) {
      const detail = `${url} answers ${response.status}, and not as a cell does.`;
      return response.status >= 500 ? warn(`${detail} A proxy does so until the node is served.`) : fail(detail);
    }
    if (data.account !== address || data.chainId !== chain.id) return fail(`${url} is another cell's.`);
    return data.ok ? pass(`${url} is this cell's.`) : fail(`${url} is this cell's, but its chain does not answer it.`);
  },
};
