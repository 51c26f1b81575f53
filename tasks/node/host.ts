import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { commandLine } from "../../core/formats/command-line.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import type { RunningNode } from "../../node/run.ts";
import { withCell } from "../cell/open.ts";
import { type CellArguments, cellOption } from "../cell/options.ts";
import { PROGRAM } from "../invocation.ts";
import { printShortAdvice } from "../preflight/advice.ts";
import { command } from "../terminal.ts";
import { createLog } from "./log.ts";
import { untilStopped } from "./signals.ts";

/** A node that can end by itself says why in `finished`. */
type Hosted = RunningNode & { finished?: Promise<string> };

type Hosting = { isKeyOptional?: boolean; start(catalog: Catalog): Promise<Hosted> };

/** Unless it is told of the fork, that command gives a link to the real cell. */
function signInHint({ cell }: CellArguments, isFork: boolean): string {
  const line = commandLine(["node", "console", ...(cell === cellOption.defaultValue ? [] : ["--cell", cell])]);
  const where = isFork ? ", if this fork stays up and you name it with --rpc or --network" : "";
  return `\`${PROGRAM} ${line}\` gives a link that signs you in${where}.`;
}

/** Opens the cell on the operator's key alone, starts a node, says so, and runs it until a signal. */
export function host(args: CellArguments, hre: HardhatRuntimeEnvironment, { isKeyOptional, start }: Hosting) {
  const log = createLog();
  return command(args.json, (terminal) =>
    withCell(args, hre, { role: "operator", isNode: true, isKeyOptional, log }, async (cell, catalog) => {
      const stopped = untilStopped();
      const { url, isWatching, stop, finished = stopped } = await start(catalog);

      const started = { cell: cell.config.name, account: cell.address, url, watching: isWatching };
      log.info(started, "The node has started");
      if (!cell.keys.operator) log.warn("Without the operator's key the node only reads, simulates and builds");
      // One line, since whoever started the node reads it while the node runs.
      if (args.json) console.log(JSON.stringify(started));
      else terminal.line(`${started.cell} is ${url ? `served at ${url}` : "being watched"}. Stop it with Ctrl-C.`);
      if (url) terminal.line(`Its console is at ${url}/console. ${signInHint(args, cell.chain.fork !== undefined)}`);
      await printShortAdvice(terminal, { configPath: args.cell, wallet: args.wallet });

      log.info({ signal: await Promise.race([stopped, finished]) }, "The node is stopping");
      await stop();
      log.info("The node has stopped");
    }),
  );
}
