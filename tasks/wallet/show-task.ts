import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { openChain } from "../../core/chain/chain.ts";
import { requireWallet, walletDir } from "../../node/keys/wallet.ts";
import { endpointsFor } from "../cell/endpoints.ts";
import { command } from "../terminal.ts";
import { describeWallet } from "./describe.ts";
import type { WalletArguments } from "./tasks.ts";

export default function walletShow(args: WalletArguments & { rpc?: string }, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const wallet = await requireWallet(walletDir(args));
    const endpoints = await endpointsFor(args, hre);
    await describeWallet(terminal, wallet, endpoints && (await openChain({ endpoints })));
  });
}
