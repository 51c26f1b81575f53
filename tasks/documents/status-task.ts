import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { statusSchema } from "../../features/documents/status.ts";
import { callerOf } from "../capabilities/caller.ts";
import { reportAnswer } from "../capabilities/print.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { PROGRAM } from "../invocation.ts";
import { command } from "../terminal.ts";
import { printFindings } from "./findings.ts";
import { fetchServed } from "./served.ts";

export default (args: CellArguments & { noFetch: boolean }, hre: HardhatRuntimeEnvironment) =>
  command(args.json, (terminal) =>
    withCell(args, hre, {}, async (cell, catalog) => {
      const answer = await catalog.invoke("docs_status", {}, callerOf({}));
      if (!("output" in answer)) return reportAnswer(terminal, answer, args);

      const { manifest, readBack, pending, stale } = statusSchema.parse(answer.output);
      terminal.line(
        manifest ? `Version ${manifest.version} was built at ${manifest.builtAt}.` : "Nothing is built yet.",
      );

      const served = args.noFetch || manifest === null ? [] : await fetchServed(cell.config, manifest.files);
      printFindings(terminal, readBack, served);
      if (manifest && stale.length > 0) terminal.line(`A build would change ${stale.join(", ")}.`);
      if (pending.length + stale.length > 0)
        terminal.line(`Run \`${PROGRAM} cell docs publish\` to bring all up to date.`);
      terminal.document({ ...answer, served });
    }),
  );
