import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readDeploymentParameters } from "@nomicfoundation/hardhat-ignition/helpers";
import { type DeploymentParameters, type DeploymentResult, DeploymentResultType } from "@nomicfoundation/ignition-core";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { TaskArguments, TaskOverrideActionFunction } from "hardhat/types/tasks";
import { FogaError } from "../../core/errors.ts";
import { stringify } from "../../core/formats/json.ts";
import { readBook } from "../../core/world/book.ts";
import World from "../../ignition/modules/World.ts";
import { PROGRAM } from "../invocation.ts";
import { command, shown } from "../terminal.ts";
import { bookOf, saveBooks, withDeployments } from "./books.ts";
import { costOf, requireBalance } from "./cost.ts";
import { loadModule, usesWorld, WORLD_SPECIFIER, withWorldFile } from "./deploy-module.ts";
import { connectDeployer, withVerificationKey } from "./deployer.ts";
import { contractsOf } from "./ignite.ts";
import { stillToDeploy } from "./journal.ts";
import { WORLD_IDS } from "./missing.ts";
import { networkOf } from "./network.ts";

type Stock = (args: TaskArguments) => Promise<DeploymentResult | null>;

/** Ignition's own task, which also leaves the address books for the World module and for any that uses it. */
const ignitionTask: TaskOverrideActionFunction = async (args, hre, stock: Stock) => {
  if (args.modulePath === WORLD_SPECIFIER) {
    return withWorldFile(hre, async (modulePath) => ignitionTask({ ...args, modulePath }, hre, stock));
  }
  const module = await loadModule(args.modulePath);
  if (!usesWorld(module)) return stock(args);

  return command(false, async (terminal) => {
    const deploy = (given: TaskArguments) =>
      module === World ? withoutCompiling(hre, () => stock(given)) : stock(given);
    if (networkOf(hre).isEphemeral) return deploy(args);

    const { chain, network, signing } = await connectDeployer(hre);
    await refuseAttachedWorld(network.bookPath);

    // Each run of a fork is another chain, though all have one id.
    const deploymentId = args.deploymentId || (chain.fork ? `fork-${chain.instanceId}` : `chain-${chain.id}`);
    const deploymentDir = join(hre.config.paths.ignition, "deployments", deploymentId);
    const ids = await stillToDeploy(WORLD_IDS, args.reset ? undefined : deploymentDir);
    const { deployer } = await signing(args.defaultSender);
    const given = await parametersOf(hre, args, module?.id);
    const parameters = withVerificationKey(chain, given);
    await requireBalance(chain, deployer, await costOf(chain, ids));

    const result = await deploy({
      ...args,
      deploymentId,
      ...(parameters !== given && { parameters: inline(parameters) }),
    });
    if (result?.type !== DeploymentResultType.SUCCESSFUL_DEPLOYMENT) return result;

    await chain.pin.poll();
    const contracts = await withDeployments(chain, contractsOf(World, result), deploymentDir);
    const book = await bookOf(chain, network.name, contracts, {
      parameters: parameters && JSON.parse(stringify(parameters)),
    });
    await saveBooks(book, network.bookPath);

    terminal.line();
    terminal.line(`The world ${book.worldId} is in ${shown(network.bookPath)}.`);
    terminal.line(`Next: ${PROGRAM} genesis --network ${network.name}`);
    return result;
  });
};

/** The module would deploy a second world, and its book would take the place of this one's. */
async function refuseAttachedWorld(bookPath: string): Promise<void> {
  const { contracts = {} } = (await readBook(bookPath).catch(() => undefined)) ?? {};
  if (!Object.values(contracts).some(({ attached }) => attached)) return;
  throw new FogaError(`${shown(bookPath)} holds a world with attached contracts, which this would replace.`, {
    next: `Add what it lacks with \`${PROGRAM} world deploy\`, or move that file away to deploy a second world.`,
  });
}

/** The parameters that Ignition's task would take. */
async function parametersOf(hre: HardhatRuntimeEnvironment, { parameters }: TaskArguments, moduleId?: string) {
  const usual = join(hre.config.paths.ignition, `${moduleId}.config.json`);
  if (parameters === undefined) return existsSync(usual) ? readDeploymentParameters(usual) : undefined;
  if (/\.json5?$/.test(parameters)) return readDeploymentParameters(resolve(parameters));
  try {
    return JSON.parse(parameters) as DeploymentParameters;
  } catch {
    throw new FogaError("--parameters is neither JSON nor the name of a .json or .json5 file.", {
      next: "Put the parameters in a file, and name it.",
    });
  }
}

/** As Ignition's task reads them from its command line. */
const inline = (parameters: unknown) =>
  JSON.stringify(parameters, (_, value) => (typeof value === "bigint" ? `${value}n` : value));

/** The task compiles every contract first, which takes minutes and serves nothing: the world comes from the bundle. */
async function withoutCompiling<T>(hre: HardhatRuntimeEnvironment, run: () => Promise<T>): Promise<T> {
  const handlers = { build: async () => new Map() };
  hre.hooks.registerHandlers("solidity", handlers);
  try {
    return await run();
  } finally {
    hre.hooks.unregisterHandlers("solidity", handlers);
  }
}

export default ignitionTask;
