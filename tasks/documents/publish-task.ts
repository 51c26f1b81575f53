import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { publishedSchema } from "../../features/documents/publish.ts";
import { callerOf } from "../capabilities/caller.ts";
import { reportAnswer } from "../capabilities/print.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { command, EXIT } from "../terminal.ts";
import { printFindings } from "./findings.ts";
import { fetchServed } from "./served.ts";

export default (args: CellArguments & { noFetch: boolean }, hre: HardhatRuntimeEnvironment) =>
  command(args.json, (terminal) =>
    withCell(args, hre, { role: "operator" }, async (cell, catalog) => {
      terminal.line(["Publishing…", "dim"]);
      const answer = await catalog.invoke("docs_publish", {}, callerOf({}));
      if (!("output" in answer)) return reportAnswer(terminal, answer, args);

      const { version, documents, committed, readBack } = publishedSchema.parse(answer.output);
      const sent =
        committed.length > 0 ? `Committed ${committed.join(", ")}.` : "The chain had it all, so nothing was sent.";
      terminal.line(`Version ${version} is built. ${sent}`);

      const served = args.noFetch ? [] : await fetchServed(cell.config, documents);
      const ok = printFindings(terminal, readBack, served);
      terminal.document({ ...answer, ok, served });
      if (!ok) process.exitCode = EXIT.failedCheck;
    }),
  );
