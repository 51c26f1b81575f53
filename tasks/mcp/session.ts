import type { Writable } from "node:stream";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FEATURES } from "../../features/index.ts";
import { serveMcpStdio } from "../../node/entrances/mcp/stdio.ts";
import { startNode } from "../../node/run.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { createLog } from "../node/log.ts";
import { untilStopped } from "../node/signals.ts";
import { command } from "../terminal.ts";

export type McpArguments = CellArguments & { noWatch: boolean };

/** Runs the node for one client, until that client leaves or a signal comes. */
export function runSession(args: McpArguments, hre: HardhatRuntimeEnvironment, output: Writable) {
  const log = createLog();
  return command(args.json, () =>
    withCell(args, hre, { role: "operator", isNode: true, isKeyOptional: true, log }, async (cell, catalog) => {
      const stopped = untilStopped();
      const session = serveMcpStdio(catalog, { input: process.stdin, output });
      const node = await startNode({ catalog, features: FEATURES, watch: !args.noWatch });
      log.info({ cell: cell.config.name, account: cell.address, watching: node.isWatching }, "Serving MCP on stdio");
      if (!cell.keys.operator) log.warn("Without the operator's key the tools only read, simulate and build");

      await Promise.race([session.ended, stopped]);
      await node.stop();
      await session.close();
    }),
  );
}
