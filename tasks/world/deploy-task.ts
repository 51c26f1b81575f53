import type { EIP1193Provider, ExecutionEventListener } from "@nomicfoundation/ignition-core";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { numberToHex } from "viem";
import { inEther } from "../../core/amounts.ts";
import { FogaError } from "../../core/errors.ts";
import { command, grouped, type Terminal } from "../terminal.ts";
import { attach, tell } from "./attach-task.ts";
import { costOf, requireBalance } from "./cost.ts";
import { connectDeployer, withVerificationKey } from "./deployer.ts";
import { journalFor, stillToDeploy } from "./journal.ts";
import { assertBuildable, missingFrom } from "./missing.ts";
import { deployWorld } from "./provide.ts";
import { startingPoint } from "./starting-point.ts";
import type { WorldArguments } from "./tasks.ts";

type DeployArguments = WorldArguments & { gasMultiplier: number; dryRun: boolean };

export default function deployTask(args: DeployArguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const { gasMultiplier, dryRun } = args;
    if (!(gasMultiplier >= 1 && gasMultiplier <= 10)) {
      throw new FogaError(`--gas-multiplier is ${gasMultiplier}.`, { next: "Give one from 1 to 10, such as 1.2." });
    }
    const { chain, named, signing } = await connectDeployer(hre);
    const start = await startingPoint(chain, named, args);
    const { base, bookPath } = start;
    const missing = missingFrom(base.contracts);
    if (missing.length === 0 && !dryRun) return tell(terminal, await attach(chain, named, start), named, bookPath);
    assertBuildable(base.contracts, missing);

    const left = await stillToDeploy(missing, await journalFor(hre, chain, named, base.contracts));
    const cost = await costOf(chain, left);
    terminal.line(
      `${left.length} contracts to deploy: about ${grouped(cost.gas)} gas, for up to ${inEther(cost.wei)}.`,
    );
    if (dryRun) {
      for (const id of left) terminal.line(`  ${id}`);
      const plan = { chainId: chain.id, missing: left, ...cost };
      terminal.document(plan);
      return plan;
    }

    const hasVerifier = missing.includes("8419/Groth16Verifier");
    const parameters = hasVerifier ? withVerificationKey(chain, base.parameters) : base.parameters;
    const { provider, deployer, fees } = await signing();
    await requireBalance(chain, deployer, cost);

    const { maxFeePerGas, maxFeePerGasLimit, maxPriorityFeePerGas, gasPrice, disableFeeBumping } = fees;
    const book = await deployWorld(hre, { provider: withMoreGas(provider, gasMultiplier) }, chain, named, {
      base: { ...base, parameters },
      bookPath,
      // Ignition waits for confirmations unless it sees automining, and a local chain is never reorganized.
      config: { ...(chain.isDevelopment && { requiredConfirmations: 1 }), ...hre.config.ignition },
      executionEventListener: progress(terminal, left.length),
      ...{ maxFeePerGas, maxFeePerGasLimit, maxPriorityFeePerGas, gasPrice, disableFeeBumping },
    });
    return tell(terminal, book, named, bookPath, missing);
  });
}

/** Ignition takes the chain's estimate as a transaction's gas limit, and has no margin of its own. */
const withMoreGas = (provider: EIP1193Provider, multiplier: number): EIP1193Provider => ({
  async request(request) {
    const answer = await provider.request(request);
    return request.method === "eth_estimateGas" ? numberToHex(Math.ceil(Number(answer) * multiplier)) : answer;
  },
});

/** A line for each contract that is deployed. Ignition wants a listener for every other event too. */
function progress(terminal: Terminal, total: number): ExecutionEventListener {
  let done = 0;
  const heard: Partial<ExecutionEventListener> = {
    async deploymentExecutionStateComplete({ futureId, result }) {
      if (result.type === "SUCCESS")
        terminal.line(`  ${++done}/${total} ${futureId.replace(/.*#/, "")} ${result.result}`);
    },
  };
  return new Proxy(heard, { get: (_, event) => Reflect.get(heard, event) ?? (() => {}) }) as ExecutionEventListener;
}
