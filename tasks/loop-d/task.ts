import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { openChain } from "../../core/chain/chain.ts";
import { saveJson } from "../../core/files.ts";
import { judgeLoopD } from "../doctor/loop-d/report.ts";
import { printRows } from "../doctor/verdicts.ts";
import { command, EXIT, shown } from "../terminal.ts";
import { endpointOf, networkOf } from "../world/network.ts";
import { deployWorld, findWorld } from "../world/provide.ts";
import { readEvidence } from "./evidence.ts";
import { type LoopArguments, prepareFolder, readOptions } from "./options.ts";
import { openParties } from "./parties.ts";
import { proposerFor } from "./proposer.ts";
import { runLoop } from "./run.ts";
import { provideFunder } from "./setup.ts";

export default (args: LoopArguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    const options = readOptions(args);
    const model = await proposerFor(options);
    const network = networkOf(hre);
    const connection = await hre.network.create();
    const endpoints = [endpointOf(connection)] as const;
    const chain = await openChain({ endpoints });
    const funder = await provideFunder(chain);
    const found = await findWorld(chain, network);

    await prepareFolder(options);
    terminal.line(`Loop D with ${model.provider} and the seed ${options.seed}, in ${shown(options.dir)}`);
    // Their code loads while the chain is set up.
    const parties = await openParties(endpoints[0], options);
    try {
      if (found === undefined) terminal.line("Deploying a world...");
      const book = found ?? (await deployWorld(hre, connection, chain, network));
      const stage = { chain, book, endpoints, funder };
      await saveJson(options.out, await runLoop(terminal, { stage, parties, options, model }));
    } finally {
      await parties.close();
    }

    // From the file, so that this verdict is the one that the doctor will give.
    const report = judgeLoopD(await readEvidence(options.out));
    terminal.line();
    printRows(terminal, report.rows);
    terminal.line(`The evidence is in ${shown(options.out)}.`);
    terminal.document({ ...report, evidence: options.out });
    if (!report.ok) process.exitCode = EXIT.failedCheck;
  });
