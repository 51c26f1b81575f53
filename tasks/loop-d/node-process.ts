import type { Hex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { openModel } from "../../agent/models/open.ts";
import { FEATURES } from "../../features/index.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { endpointAt } from "../../node/endpoints.ts";
import { refuseOtherKeys } from "../../node/keys/sources.ts";
import { openCell } from "../../node/open.ts";
import type { RunningNode } from "../../node/run.ts";
import { createLog } from "../node/log.ts";
import { runCell } from "../node/run.ts";
import { serveCell } from "../node/serve.ts";
import { answerParent } from "./party.ts";
import { withOverspending } from "./proposer.ts";

type Start = { configPath: string; rpc: string; key: Hex; hasRunner: boolean };

let running: RunningNode | undefined;

/** What `node run` starts or, for an outside agent, `node serve`. */
const node = {
  async start({ configPath, rpc, key, hasRunner }: Start): Promise<void> {
    refuseOtherKeys(process.env);
    const [keys, log] = [{ operator: privateKeyToAccount(key) }, createLog()];
    const cell = await openCell({ configPath, keys, features: FEATURES, endpoints: [endpointAt(rpc)], log });
    const catalog = createCatalog(cell, FEATURES);

    running = hasRunner
      ? await runCell(catalog, { model: withOverspending(await openModel(cell.config.runtime.model, process.env)) })
      : await serveCell(catalog);
    log.info({ pid: process.pid, url: running.url, keys: Object.keys(cell.keys) }, "The node has started");
  },

  stop: async () => running?.stop(),
};

export type NodeProcess = typeof node;

answerParent(node);
