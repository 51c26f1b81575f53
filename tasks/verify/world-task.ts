import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { only } from "../bundle/only.ts";
import { reachWorld } from "../doctor/reach.ts";
import { command } from "../terminal.ts";
import { runVerification, type VerifyArguments } from "./run.ts";
import { targetsOf } from "./verify.ts";

export default (args: VerifyArguments & { only?: string }, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    const { chain, book } = await reachWorld(hre, terminal, args);
    if (book.chainId !== chain.id) {
      throw new FogaError(`The world ${book.worldId} is on chain ${book.chainId}, and this is chain ${chain.id}.`, {
        next: "Name its chain with --network.",
      });
    }

    const ours = targetsOf(book);
    const next = "Name contracts that this world deployed, such as TaskToken or 8414/TaskToken, or a standard: 8414.";
    if (ours.length === 0) {
      throw new FogaError(`Every contract of ${book.worldId} is attached, so we have the source of none.`, {
        next: "The doctor checks their interfaces and wiring.",
      });
    }
    const targets =
      args.only === undefined
        ? ours
        : only(ours, args.only, ({ id, contract }) => [id, contract, ...id.split("/")], next);
    await runVerification(args, { hre, terminal, chain, worldId: book.worldId, targets });
  });
