import { join, resolve } from "node:path";
import { readDeploymentParameters } from "@nomicfoundation/hardhat-ignition/helpers";
import { type DeploymentResult, DeploymentResultType } from "@nomicfoundation/ignition-core";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { TaskArguments, TaskOverrideActionFunction } from "hardhat/types/tasks";
import { type Address, isHex } from "viem";
import { type Chain, openChain } from "../../core/chain/chain.ts";
import { refuseWellKnownKey } from "../../core/chain/keys.ts";
import { developmentVerificationKey, refuseDevelopmentKey } from "../../core/zk/verification-key.ts";
import World from "../../ignition/modules/World.ts";
import { PROGRAM } from "../invocation.ts";
import { command, shown } from "../terminal.ts";
import { bookOf, saveBooks, withDeployments } from "./books.ts";
import { loadModule, usesWorld, WORLD_SPECIFIER, withWorldFile } from "./deploy-module.ts";
import { contractsOf } from "./ignite.ts";
import { endpointOf, networkOf } from "./network.ts";

type Stock = (args: TaskArguments) => Promise<DeploymentResult | null>;

/** Ignition's own task, which also leaves the address books for the World module and for any that uses it. */
const deployTask: TaskOverrideActionFunction = async (args, hre, stock: Stock) => {
  if (args.modulePath === WORLD_SPECIFIER) {
    return withWorldFile(hre, async (modulePath) => deployTask({ ...args, modulePath }, hre, stock));
  }
  const module = await loadModule(args.modulePath);
  if (!usesWorld(module)) return stock(args);

  return command(false, async (terminal) => {
    const deploy = () => (module === World ? withoutCompiling(hre, () => stock(args)) : stock(args));
    const network = networkOf(hre);
    if (network.isEphemeral) return deploy();

    const connection = await hre.network.create();
    const chain = await openChain({ endpoints: [endpointOf(connection)] });

    if (!chain.isDevelopment) await refuseDevelopmentKeys(chain, args);

    const result = await deploy();
    if (result?.type !== DeploymentResultType.SUCCESSFUL_DEPLOYMENT) return result;

    const deploymentDir = join(hre.config.paths.ignition, "deployments", args.deploymentId || `chain-${chain.id}`);
    const contracts = await withDeployments(chain, contractsOf(World, result), deploymentDir);
    const book = await bookOf(chain, network.name, contracts);
    await saveBooks(book, network.bookPath);

    terminal.line();
    terminal.line(`The world ${book.worldId} is in ${shown(network.bookPath)}.`);
    terminal.line(`Next: ${PROGRAM} genesis --network ${network.name}`);
    return result;
  });
};

/** On a real chain, anyone could take over a world deployed from a well-known key, or forge its proofs. */
async function refuseDevelopmentKeys(chain: Chain, { defaultSender, parameters }: TaskArguments) {
  const [firstAccount] = await chain.request<Address[]>("eth_accounts");
  for (const deployer of [firstAccount, defaultSender])
    if (deployer) refuseWellKnownKey(deployer, "The deployer's key");

  const given = /\.json5?$/.test(parameters ?? "") ? await readDeploymentParameters(resolve(parameters)) : {};
  const verificationKey = given.Standing?.verificationKey ?? given.$global?.verificationKey;
  refuseDevelopmentKey(isHex(verificationKey) ? verificationKey : developmentVerificationKey("credential"), false);
}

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

export default deployTask;
