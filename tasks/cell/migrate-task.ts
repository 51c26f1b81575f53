import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { inEther } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import { migrateCell } from "../../features/birth/migration.ts";
import { address } from "../../node/fields.ts";
import { command, shown } from "../terminal.ts";
import { optionValue } from "./arguments.ts";
import { type OwnerArguments, ownerOptions, printIdentity } from "./as-owner.ts";

type Arguments = OwnerArguments & { to?: string; operator?: string; tokens?: string; noSweep: boolean };

export default function cellMigrate(args: Arguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    if (!args.to) throw new FogaError("The successor needs a file.", { next: "Name a new one with --to." });
    const moved = await migrateCell({
      to: args.to,
      operator: optionValue("--operator", address, args.operator),
      tokens: args.tokens?.split(",").flatMap((token) => optionValue("--tokens", address, token) ?? []),
      sweep: !args.noSweep,
      ...(await ownerOptions(args, hre, terminal)),
    });

    terminal.line([`${moved.predecessor} is retired. Its successor's file is ${shown(moved.configPath)}.`, "green"]);
    printIdentity(terminal, moved);
    terminal.line(
      `Skills moved: ${moved.skills.join(", ") || "none"}. Swept to the owner: ${inEther(moved.sweptWei)}.`,
    );
    terminal.line(
      "Standing, swarm seats and API keys stay behind. Next, run `foga cell docs publish` for the successor.",
    );
    terminal.document(moved);
  });
}
