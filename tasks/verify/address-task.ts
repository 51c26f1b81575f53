import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { TaskArguments } from "hardhat/types/tasks";
import { type Address, getAddress, type Hex, isAddress } from "viem";
import { openChain } from "../../core/chain/chain.ts";
import type { Reader } from "../../core/chain/reader.ts";
import { FogaError } from "../../core/errors.ts";
import { artifactWith, implementationOf } from "../../core/world/code.ts";
import { command } from "../terminal.ts";
import { endpointOf, networkOf } from "../world/network.ts";
import { lookUpWorld } from "../world/provide.ts";
import { runVerification, type VerifyArguments } from "./run.ts";
import { targetsOf } from "./verify.ts";

type Arguments = VerifyArguments & { address: string; creationTxHash?: Hex };
type Stock = (args: TaskArguments) => Promise<unknown>;

/** hardhat-verify's own task, which also knows the bundle's contracts by their code. Any other is left to it. */
export default (given: TaskArguments, hre: HardhatRuntimeEnvironment, stock: Stock) =>
  command(given.json, async (terminal) => {
    const args = given as Arguments;
    const { world, server, dryRun, json, ...stockArgs } = args;
    const typed = args.address.trim().toLowerCase();
    const isTurnedOff = !hre.config.verify.sourcify.enabled && !dryRun && server === undefined;
    if (isTurnedOff || !isAddress(typed)) return stock(stockArgs);

    const network = networkOf(hre);
    const chain = await openChain({ endpoints: [endpointOf(await hre.network.create())] });
    const found = await findContract(chain.reader, getAddress(typed));
    if (found === undefined) {
      if (!dryRun && !json && server === undefined) return stock(stockArgs);
      throw new FogaError(`${typed} on the network ${network.name} is none of this build's contracts.`, {
        next: "Check --network. To verify a contract of your own, leave out --dry-run, --server and --json.",
      });
    }

    const { address, contract } = found;
    const isClone = address !== getAddress(typed);
    if (isClone) terminal.line(`${getAddress(typed)} is a clone, whose source is that of ${address}.`);

    const { book } = await lookUpWorld(chain, network, world);
    const known = book?.chainId === chain.id ? targetsOf(book).find((target) => target.address === address) : undefined;
    const creation = known?.creation ?? (isClone ? undefined : args.creationTxHash);
    const target = { id: contract, ...known, address, contract, creation };
    return runVerification(args, { hre, terminal, chain, worldId: known && book?.worldId, targets: [target] });
  });

/** Cell accounts and tenders' vaults are clones, and explorers show a clone with its implementation's source. */
async function findContract(reader: Reader, given: Address) {
  const code = await reader.code(given);
  const implementation = implementationOf(code);
  const artifact = artifactWith(implementation ? await reader.code(implementation) : code);
  return artifact && { address: implementation ?? given, contract: artifact.contractName };
}
