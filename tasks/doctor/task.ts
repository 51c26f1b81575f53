import { fileURLToPath } from "node:url";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { assertWritable, saveJson } from "../../core/files.ts";
import { saveExamination } from "../../core/world/examination.ts";
import { PROGRAM } from "../invocation.ts";
import { command, EXIT, shown, type Terminal } from "../terminal.ts";
import { networkOf } from "../world/network.ts";
import { readGenesis } from "./layers/behaviour.ts";
import type { Patient } from "./layers/check.ts";
import { printReport } from "./print.ts";
import { readResults, runProbe } from "./probe.ts";
import { reachWorld, readWorld, type WorldArguments } from "./reach.ts";
import { type Evidence, planExamination, type Report } from "./report.ts";
import { printRows } from "./verdicts.ts";

type Arguments = WorldArguments & {
  genesis?: string;
  loopD?: string;
  compare?: string;
  exportProbe?: string;
  importResults?: string;
  out?: string;
  json: boolean;
};

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    const { world, attach, rpc, genesis, importResults, out } = args;
    refuseIdleOptions(args);
    if (args.exportProbe !== undefined) {
      return exportProbe(terminal, await readWorld(networkOf(hre), args), args.exportProbe);
    }

    if (out !== undefined) await assertWritable(out);
    const evidence = {
      genesis: genesis === undefined ? undefined : await readGenesis(genesis),
      loopD: await judgeRuns(args),
    };
    const namesWorld = Boolean(world ?? attach ?? rpc ?? genesis ?? importResults ?? hre.globalOptions.network);
    const alone = namesWorld ? undefined : evidence.loopD;
    if (alone) printRows(terminal, alone.rows);
    const report = alone ?? (await examine(hre, terminal, args, evidence));

    if (out !== undefined) await saveJson(out, report);
    terminal.document(report);
    if (!report.ok) process.exitCode = EXIT.failedCheck;
  });

/** An option that would be passed over in silence could be taken for a check that was made. */
function refuseIdleOptions(args: Arguments): void {
  const { world, attach, exportProbe, importResults, rpc, genesis, loopD, compare, out } = args;
  if (world !== undefined && attach !== undefined) {
    throw new FogaError("Both --world and --attach name a world.", { next: "Keep one of them." });
  }
  if (compare !== undefined && loopD === undefined) {
    throw new FogaError("--compare has no run to compare with.", { next: "Name that run's evidence with --loop-d." });
  }
  if (exportProbe !== undefined && (importResults ?? rpc ?? genesis ?? loopD ?? out) !== undefined) {
    throw new FogaError("--export-probe only writes the questions, and judges nothing.", {
      next: "Give it just the world. Evidence and --out go with --import-results.",
    });
  }
  if (importResults !== undefined && rpc !== undefined) {
    throw new FogaError("--import-results asks no chain.", { next: "Leave out --rpc." });
  }
}

async function judgeRuns({ loopD, compare }: Arguments) {
  if (loopD === undefined) return undefined;
  const { readEvidence } = await import("../loop-d/evidence.ts");
  const { judgeLoopD } = await import("./loop-d/report.ts");
  return judgeLoopD(await readEvidence(loopD), compare === undefined ? undefined : await readEvidence(compare));
}

async function exportProbe(terminal: Terminal, book: Patient, path: string): Promise<void> {
  const { probe } = planExamination(book);
  const relay = fileURLToPath(new URL("relay.mjs", import.meta.url));
  await saveJson(path, probe);
  terminal.line(`${probe.requests.length} requests about ${book.worldId} are in ${path}.`);
  terminal.line(`Take it and ${shown(relay)} to where the chain can be reached:`);
  terminal.line(`  FOGA_RPC_URL=... node relay.mjs ${path} > results.json`);
  terminal.line(`Then run \`${PROGRAM} doctor --import-results results.json\` on the same world.`);
  terminal.document({ ...probe, relay });
}

async function examine(hre: HardhatRuntimeEnvironment, terminal: Terminal, args: Arguments, evidence: Evidence) {
  if (args.importResults !== undefined) {
    const book = await readWorld(networkOf(hre), args);
    const results = await readResults(args.importResults, book.worldId);
    return conclude(terminal, planExamination(book).report("replay", results, evidence), book);
  }

  const { book, chain, rpc, isLasting } = await reachWorld(hre, terminal, args);
  const { probe, report } = planExamination(book);
  terminal.line([`Asking ${rpc} ${probe.requests.length} questions...`, "dim"]);
  const results = await runProbe(chain, rpc, probe);
  return conclude(terminal, report("live", results, evidence), isLasting ? book : undefined);
}

/** Prints the report, and leaves its summary for the cells of that world, unless another chain was asked. */
async function conclude(terminal: Terminal, report: Report, book?: Patient): Promise<Report> {
  printReport(terminal, report);
  const isItsChain = report.rows.some(({ subject, verdict }) => subject === "chain" && verdict === "Pass");
  if (book && isItsChain) {
    await saveExamination(book, report).catch(({ message }) => terminal.line(`The summary was not kept: ${message}`));
  }
  return report;
}
