import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { type Capability, type Mode, modesOf } from "../../node/capability.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { command } from "../terminal.ts";
import { callerOf, choice, type ViewArguments } from "./caller.ts";
import type { Command } from "./command.ts";
import { inputOf } from "./input.ts";
import { capabilityNamed } from "./lookup.ts";
import { reportAnswer } from "./print.ts";

export type InvokeArguments = CellArguments & ViewArguments & { mode?: string };

const PROGRESS_EVERY_MS = 10_000;

/** The action of `cell <name>`. */
export const invoking =
  (name: string, options: Command["options"]) => (args: InvokeArguments, hre: HardhatRuntimeEnvironment) =>
    invokeAndReport(name, args, hre, (capability) => inputOf(capability, options, args));

/** For a command that makes a capability's input in a way of its own. */
export const invokeAndReport = (
  name: string,
  args: InvokeArguments,
  hre: HardhatRuntimeEnvironment,
  inputFor: (capability: Capability) => object | Promise<object>,
) =>
  command(args.json, async (terminal) => {
    const capability = capabilityNamed(name);
    const input = await inputFor(capability);
    const caller = callerOf(args);
    const mode = modeOf(capability, args.mode);
    const role = capability.action === "read" || mode === "act" ? capability.signer : undefined;
    const isKeyOptional = capability.action !== "read" && capability.isGovernance;

    const answer = await withCell(args, hre, { role, isKeyOptional }, (_, catalog) => {
      const progress = setInterval(() => console.error(`Still working on ${name}…`), PROGRESS_EVERY_MS);
      return catalog.invoke(name, input, caller, { mode }).finally(() => clearInterval(progress));
    });

    reportAnswer(terminal, answer, { json: args.json, mode });
    return answer;
  });

function modeOf(capability: Capability, given: string | undefined): Mode | undefined {
  if (capability.action === "read") return undefined;
  if (given !== undefined) return choice("mode", given, modesOf(capability));
  // What only asks the gates gives the same answer in a simulation, which needs no key.
  return capability.conclude ? "act" : "simulate";
}
