import { commandLine } from "../../core/formats/command-line.ts";
import { requireWallet, rotateOperator, walletDir } from "../../node/keys/wallet.ts";
import { PROGRAM } from "../invocation.ts";
import { command } from "../terminal.ts";
import { describeWallet } from "./describe.ts";
import type { WalletArguments } from "./tasks.ts";

export default (args: WalletArguments) =>
  command(args.json, async (terminal) => {
    const { dir, addresses } = await rotateOperator(await requireWallet(walletDir(args)));
    await describeWallet(terminal, { dir, addresses });

    const wallet = dir === walletDir() ? [] : ["--wallet", dir];
    terminal.line("The operator's key is new, so back this folder up again. The old key works until the owner runs:");
    terminal.line(
      `  ${PROGRAM} ${commandLine(["cell", "operator_rotate", "--operator", addresses.operator, ...wallet])}`,
    );
  });
