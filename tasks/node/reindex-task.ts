import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { command } from "../terminal.ts";

export default (args: CellArguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    const { number: block } = await withCell(args, hre, {}, ({ follower }) => follower.rebuild());
    terminal.line(`The index was read again from the chain, up to block ${block}.`);
    terminal.document({ ok: true, block });
  });
