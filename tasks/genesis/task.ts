import { format, join, parse, resolve } from "node:path";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { openChain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { assertWritable, saveJson, saveText } from "../../core/files.ts";
import type { Operation } from "../../core/store/operations.ts";
import { openStore, type Store } from "../../core/store/store.ts";
import { networkOn } from "../networks/fork.ts";
import { command, EXIT, shown, type Terminal } from "../terminal.ts";
import { endpointOf, networkOf } from "../world/network.ts";
import { deployWorld, findWorld } from "../world/provide.ts";
import { serveChain } from "../world/serve.ts";
import type { Evidence } from "./evidence.ts";
import { playGenesis } from "./genesis.ts";
import { type GenesisArguments, readOptions } from "./options.ts";
import { narrator, printVerdict } from "./print.ts";
import { GENESIS_CELL, storePathOf } from "./records.ts";
import { renderReport } from "./report/page.ts";

export default function genesisTask(args: GenesisArguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const given = networkOf(hre);
    const { until, zk } = readOptions(args, given.isEphemeral);
    const namedPaths = args.out === undefined ? undefined : await outputPaths(args.out);

    const served = args.keep ? await serveChain(hre, args.port) : undefined;
    const network = served?.network ?? given;
    const connection = await (served?.connect() ?? hre.network.create());
    let store: Store | undefined;
    try {
      const chain = await openChain({
        endpoints: [endpointOf(connection)],
        note: async (event, detail) => store?.cell(GENESIS_CELL).journal.append(event, detail),
      });
      const found = await findWorld(chain, network, args.world);
      const home = networkOn(chain, given);
      const paths = namedPaths ?? (await outputPaths(join(home.workDir, "genesis.json")));
      store = await openStore(args.store ?? storePathOf(home));
      const watcher = narrator(terminal);

      const evidence = await playGenesis({
        chain,
        store,
        until,
        zk,
        watcher,
        beforeBroadcast: crashAt(args.crashBefore, "before"),
        afterBroadcast(operation) {
          // On a public chain a scene takes minutes, and each transaction can be looked up.
          if (!chain.isDevelopment) watcher.onProgress(`${operation.keys[0]}  ${operation.hashes.at(-1)}`);
          crashAt(args.crashAfter, "after")(operation);
        },
        world: {
          found,
          deploy() {
            terminal.line(`Deploying a world on ${given.isEphemeral ? "the in-process chain" : network.name}...`);
            return deployWorld(hre, connection, chain, network);
          },
        },
      });
      await conclude(terminal, evidence, paths, args);
    } catch (error) {
      await served?.stop();
      throw error;
    } finally {
      await store?.close();
    }

    if (served) terminal.line(`The chain is served at ${served.url}. Stop it with Ctrl+C.`);
    await served?.stopped();
  });
}

/** The evidence and, beside it, the report. */
async function outputPaths(out: string) {
  const { dir, name, ext } = parse(resolve(out));
  if (ext.toLowerCase() === ".html") {
    throw new FogaError("--out names the evidence, which is JSON.", {
      next: `Try ${name}.json: the report goes beside it.`,
    });
  }
  await assertWritable(resolve(out));
  return { evidence: resolve(out), report: format({ dir, name, ext: ".html" }) };
}

/** Ends the process as a crash would, with nothing tidied. */
const crashAt = (key: string | undefined, when: string) => (operation: Operation) => {
  if (key === undefined || !operation.keys.includes(key)) return;
  console.error(`Crashing ${when} the broadcast of ${key}, as asked. Run the genesis again to resume.`);
  process.exit(EXIT.crash);
};

async function conclude(
  terminal: Terminal,
  evidence: Evidence,
  paths: Record<"evidence" | "report", string>,
  args: GenesisArguments,
) {
  await saveJson(paths.evidence, evidence);
  await saveText(paths.report, await renderReport(evidence));

  printVerdict(terminal, evidence);
  terminal.line(`Evidence: ${shown(paths.evidence)}`);
  terminal.line(`Report:   ${shown(paths.report)}`);
  for (const key of [args.crashBefore, args.crashAfter]) {
    if (key !== undefined)
      terminal.line([`There was no crash, because this run broadcast no operation ${key}.`, "yellow"]);
  }
  terminal.document(evidence);
  if (evidence.summary.failed > 0) process.exitCode = EXIT.failedCheck;
}
