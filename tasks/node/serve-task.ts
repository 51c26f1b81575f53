import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { refuseOtherKeys } from "../../node/keys/sources.ts";
import { endpointsFor } from "../cell/endpoints.ts";
import { type CellArguments, cellOption } from "../cell/options.ts";
import { command } from "../terminal.ts";
import { startHost } from "./cells.ts";
import { host } from "./host.ts";
import { createLog } from "./log.ts";
import { serveCell } from "./serve.ts";
import { untilStopped } from "./signals.ts";

type Arguments = CellArguments & { cells?: string; listen?: string; noWatch: boolean };

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  args.cells === undefined
    ? host(args, hre, {
        isKeyOptional: true,
        start: (catalog) => serveCell(catalog, { listen: args.listen, watch: !args.noWatch }),
      })
    : hostFolder(args.cells, args, hre);

const hostFolder = (folder: string, args: Arguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    if (args.wallet !== undefined || args.cell !== cellOption.defaultValue) {
      throw new FogaError("--cells goes with neither --cell nor --wallet.", {
        next: "Each cell's folder holds its cell.config.json and its operator.key.",
      });
    }
    refuseOtherKeys(process.env);

    const [log, stopped] = [createLog(), untilStopped()];
    const { url, catalogs, failures, stop } = await startHost({
      folder,
      log,
      listen: args.listen,
      watch: !args.noWatch,
      token: process.env.FOGA_HOST_TOKEN?.trim(),
      endpoints: await endpointsFor(args, hre),
    });

    for (const { cell } of catalogs.values()) {
      if (!cell.keys.operator) cell.log.warn("Without an operator.key the cell only reads, simulates and builds");
    }
    log.info({ url, cells: catalogs.size, failed: failures.size }, "The node has started");
    // One line, since whoever started the node reads it while the node runs.
    if (args.json)
      console.log(JSON.stringify({ url, cells: [...catalogs.keys()], failures: Object.fromEntries(failures) }));
    else {
      for (const [name, reason] of failures) terminal.line(`${name} is left out: ${reason}`);
      const count = `${catalogs.size} of ${catalogs.size + failures.size}`;
      terminal.line(`Serving ${count} cells, each at ${url}/cells/NAME. Stop them with Ctrl-C.`);
    }

    log.info({ signal: await stopped }, "The node is stopping");
    await stop();
    log.info("The node has stopped");
  });
