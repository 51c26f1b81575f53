import { FogaError } from "../../core/errors.ts";
import { command, EXIT } from "../terminal.ts";
import { reproduceBundle } from "./reproduce.ts";

export default ({ only, sample, json }: { only?: string; sample?: string; json: boolean }) =>
  command(json, async (terminal) => {
    if (sample !== undefined && !/^\d+$/.test(sample.trim())) {
      throw new FogaError("--sample is not a number of files.", {
        next: "Give one such as 5, or 0 to compile nothing.",
      });
    }
    if (only === undefined && sample === undefined) {
      terminal.line("Compiling every source takes minutes. --sample and --only compile fewer.");
    }
    const report = await reproduceBundle({
      only,
      sample: sample === undefined ? undefined : Number(sample),
      onCompiled: (sourceName, done, total) => terminal.line([`${done}/${total} ${sourceName}`, "dim"]),
    });

    const { ok, faults, sources, recompiled, bundleHash, rebuiltHash } = report;
    for (const fault of faults) terminal.line([fault, "red"]);
    if (!ok) process.exitCode = EXIT.failedCheck;
    else if (rebuiltHash) terminal.line([`All ${sources} sources compile to the bundle ${rebuiltHash}.`, "green"]);
    else {
      terminal.line([`All ${sources} sources have the hashes that the bundle ${bundleHash} records.`, "green"]);
      terminal.line(`Compiled again, and equal to it: ${recompiled.length}.`);
    }
    terminal.document(report);
  });
