import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { callerOf } from "../capabilities/caller.ts";
import { reportAnswer } from "../capabilities/print.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { command } from "../terminal.ts";
import { readOntology } from "./files.ts";

export default (args: CellArguments & { space: string; ontology?: string }, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    const chosen = args.ontology === undefined ? {} : { ontology: await readOntology(args.ontology) };
    await withCell(args, hre, { role: "operator" }, async (_, catalog) => {
      const answer = await catalog.invoke("memory_create", { space: args.space, ...chosen }, callerOf({}));
      reportAnswer(terminal, answer, { json: args.json, mode: "act" });
    });
  });
