import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { LIFE_MINUTES, signInLink } from "../../features/console/passes.ts";
import { servedAt } from "../../features/content/content.ts";
import { localUrl, parseListen } from "../../node/entrances/http/sites.ts";
import { type StoredCell, withCellOnChain } from "../cell/offline.ts";
import { command, createTerminal } from "../terminal.ts";

type Arguments = { cell: string; rpc?: string; url?: string; json: boolean };

async function nodeUrl(cell: StoredCell, typed: string | undefined): Promise<string> {
  if (typed === undefined) return (await servedAt(cell)) ?? localUrl(parseListen(cell.config.runtime.http.listen));

  const url = URL.parse(typed);
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/(\/console)?\/*$/, "");
  throw new FogaError(`--url ${typed} is not a URL.`, { next: "Write it as in http://127.0.0.1:8787." });
}

export default ({ url, json, ...args }: Arguments, hre: HardhatRuntimeEnvironment) =>
  command(json, async (terminal) => {
    const made = await withCellOnChain(args, hre, async (stored) =>
      signInLink(stored.store, await nodeUrl(stored, url)),
    );

    // The link is alone on stdout, so that a shell can hand it to a browser.
    createTerminal(true).line(`This link works once, within ${LIFE_MINUTES.link} minutes, while the node is served.`);
    if (json) terminal.document(made);
    else terminal.line(made.link);
  });
