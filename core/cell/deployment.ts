import { type Address, concat, encodeDeployData, getCreate2Address, type Hex, zeroHash } from "viem";
import { sum } from "../amounts.ts";
import type { Actor } from "../chain/actor.ts";
import type { Chain } from "../chain/chain.ts";
import { Contract } from "../chain/contract.ts";
import type { Reader } from "../chain/reader.ts";
import { FogaError } from "../errors.ts";
import { CellAccountFactoryAbi } from "../generated/abis/CellAccountFactory.ts";
import { artifactOf } from "../world/bundle.ts";
import type { World } from "../world/world.ts";

/** The contract, at one address on nearly every chain, that deploys whatever it is sent with CREATE2. */
export const CREATE2_DEPLOYER = {
  address: "0x4e59b44847b379578588920cA78FbF26c0B4956C",
  code: `0x7f${"ff".repeat(31)}e03601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3`,
} as const;

/** The registries that an account answers to, in the order of its constructor. */
export const ACCOUNT_REGISTRIES = ["8468/ASFBindingRegistry", "identity8004", "8434/AIDRegistry"];

/** The code that all cells of a world share. */
export type CellCode = Record<"cell/CellAccount" | "cell/CellAccountFactory", Address>;

type Addresses = Readonly<Record<string, Address>>;

function deterministic(name: string, args: unknown[]) {
  const { abi, bytecode } = artifactOf(name);
  const creation = encodeDeployData({ abi, bytecode, args });
  return {
    name,
    address: getCreate2Address({ from: CREATE2_DEPLOYER.address, salt: zeroHash, bytecode: creation }),
    call: { to: CREATE2_DEPLOYER.address, data: concat([zeroHash, creation]), value: 0n, links: [] },
  };
}

/** The two deployments, which are the same whoever sends them. There are none without the three registries. */
function deploymentsIn(addresses: Addresses) {
  const registries = ACCOUNT_REGISTRIES.map((id) => addresses[id]);
  if (registries.includes(undefined)) return [];
  const implementation = deterministic("CellAccount", registries);
  return [implementation, deterministic("CellAccountFactory", [implementation.address])];
}

/** Where this build's account and factory are, or will be, in a world whose book has none. */
export const deterministicCellCode = (addresses: Addresses): Addresses =>
  Object.fromEntries(deploymentsIn(addresses).map(({ name, address }) => [`cell/${name}`, address]));

/** The cell code that a factory stands for. */
export async function cellCodeOf(reader: Reader, factory: Address): Promise<CellCode> {
  const implementation = await new Contract(reader, CellAccountFactoryAbi, factory).read("implementation");
  return { "cell/CellAccount": implementation, "cell/CellAccountFactory": factory };
}

const hasCode = async ({ reader }: World, address: Address) => (await reader.code(address)) !== "0x";

async function missingCellCode(chain: Chain, world: World) {
  const { address: factory } = world.cell.factory;
  if (await hasCode(world, factory)) return [];

  // A call to an empty address succeeds, so going on would lose the new cell's capital.
  const [implementation, ours] = deploymentsIn(world.addresses);
  if (implementation === undefined || ours?.address !== factory) {
    throw new FogaError(`The world ${world.id} has its cell factory at ${factory}, where there is no contract.`, {
      next: "Use an endpoint of that world's chain, or correct its address book.",
    });
  }
  if (!chain.isDevelopment && !(await hasCode(world, CREATE2_DEPLOYER.address))) {
    throw new FogaError(`The world ${world.id} has no cell factory, and its chain has no deterministic deployer.`, {
      next: `Have the CREATE2 deployer put at ${CREATE2_DEPLOYER.address}, or use a world that has a factory.`,
    });
  }
  return (await hasCode(world, implementation.address)) ? [ours] : [implementation, ours];
}

/** What `provideCellCode` will use, by the chain's own estimates. It is 0 once a world has its factory. */
export async function gasOfCellCode(chain: Chain, world: World): Promise<bigint> {
  const estimates = (await missingCellCode(chain, world)).map(({ call: { to, data } }) =>
    chain.request<Hex>("eth_estimateGas", { to, data }, "latest"),
  );
  return sum((await Promise.all(estimates)).map(BigInt));
}

/** Deploys the account's implementation and factory, unless the world has them. The first to be born there pays. */
export async function provideCellCode(chain: Chain, world: World, by: Actor, onStep?: (step: string) => void) {
  const missing = await missingCellCode(chain, world);
  if (missing.length > 0 && chain.isDevelopment) {
    await chain.request("hardhat_setCode", CREATE2_DEPLOYER.address, CREATE2_DEPLOYER.code);
  }
  for (const { name, address, call } of missing) {
    onStep?.(`Deploying ${name} at ${address}, which this world's cells will share`);
    await by.send(`cell-code-${address.slice(2, 10)}`, { [name]: call }).catch(async (error) => {
      // Another birth may have got there first.
      await chain.pin.poll();
      if (!(await hasCode(world, address))) throw error;
    });
  }
}
