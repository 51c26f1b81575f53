import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { withCell } from "../cell/open.ts";
import { PROGRAM } from "../invocation.ts";
import { command } from "../terminal.ts";
import { folderAt, runnerIn } from "./folder.ts";
import { describeTender } from "./summary.ts";
import { postTenders } from "./tenders.ts";

export default ({ dir, json }: { dir?: string; json: boolean }, hre: HardhatRuntimeEnvironment) =>
  command(json, async (terminal) => {
    const folder = folderAt(dir);
    if ((await runnerIn(folder)) === undefined) {
      throw new FogaError(`No quickstart is running in ${folder.dir}.`, {
        next: `Start one in another terminal with \`${PROGRAM} quickstart\`, or name its folder with --dir.`,
      });
    }
    const tenders = await withCell({ cell: folder.cell }, hre, {}, postTenders);
    for (const tender of tenders) terminal.line(`Posted ${describeTender(tender)}.`);
    terminal.document({ tenders });
  });
