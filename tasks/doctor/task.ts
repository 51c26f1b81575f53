import { FogaError } from "../../core/errors.ts";
import { PROGRAM } from "../invocation.ts";
import { readEvidence } from "../loop-d/evidence.ts";
import { command, EXIT } from "../terminal.ts";
import { judgeLoopD } from "./loop-d/report.ts";
import { printRows } from "./verdicts.ts";

export default ({ loopD, compare, json }: { loopD?: string; compare?: string; json: boolean }) =>
  command(json, async (terminal) => {
    if (loopD === undefined) {
      throw new FogaError("The doctor judges the evidence of a Loop D run, and was given none.", {
        next: `Make it with \`${PROGRAM} loop-d\` and name it with --loop-d. To check a cell, run \`${PROGRAM} node preflight\`.`,
      });
    }
    const evidence = await readEvidence(loopD);
    const report = judgeLoopD(evidence, compare === undefined ? undefined : await readEvidence(compare));

    printRows(terminal, report.rows);
    terminal.document(report);
    if (!report.ok) process.exitCode = EXIT.failedCheck;
  });
