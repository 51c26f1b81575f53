import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { assertWritable, saveJson } from "../../core/files.ts";
import { endpointsFor } from "../cell/endpoints.ts";
import type { CellArguments } from "../cell/options.ts";
import { command, EXIT, type Style } from "../terminal.ts";
import { findKey } from "../wallet/keys.ts";
import type { Row } from "./check.ts";
import { preflight } from "./preflight.ts";

type Arguments = CellArguments & { noExecutors: boolean; noNetwork: boolean; out?: string };

const STYLES: Record<Row["verdict"], Style> = { Pass: "green", Warn: "yellow", Fail: "red", NotTested: "dim" };

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    if (args.out !== undefined) await assertWritable(args.out);
    const report = await preflight({
      configPath: args.cell,
      endpoints: await endpointsFor(args, hre),
      env: process.env,
      operatorKey: () => findKey("operator", args, hre),
      mayRunSkills: !args.noExecutors,
      mayFetch: !args.noNetwork,
      onRow: ({ area, check, verdict, detail }) =>
        terminal.line([verdict.padEnd(11), STYLES[verdict]], `${area}: ${check}`.padEnd(30), detail),
    });

    const counts = Object.entries(report.summary).map(([verdict, count]) => `${count} ${verdict}`);
    terminal.line();
    terminal.line(
      [`${report.cell} is ${report.isReady ? "ready" : "not ready"} to run.`, "bold"],
      ` ${counts.join(", ")}.`,
    );
    terminal.document(report);
    if (args.out !== undefined) await saveJson(args.out, report);
    if (!report.isReady) process.exitCode = EXIT.notReady;
    return report;
  });
