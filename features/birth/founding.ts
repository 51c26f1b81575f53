import { type Address, parseEther } from "viem";
import { max } from "../../core/amounts.ts";
import { type CellSettings, cellAddress, planCell } from "../../core/cell/creation.ts";
import { provideCellCode } from "../../core/cell/deployment.ts";
import { type Calls, transfer } from "../../core/chain/call.ts";
import type { Reader } from "../../core/chain/reader.ts";
import { FogaError } from "../../core/errors.ts";
import { cellDocuments } from "../../core/flows/documents.ts";
import { quoteFees } from "../../core/sender/fees.ts";
import type { AgentProfile } from "../../core/standards/identity/registration.ts";
import { inEachRegistry } from "../../core/standards/liveness/registries.ts";
import type { CellConfig } from "../../node/config.ts";
import { setIdentityField } from "../../node/config-file.ts";
import type { Home } from "../../node/home.ts";
import { profileOf } from "../documents/profile.ts";
import { settingsOf } from "./settings.ts";
import { specificationFor } from "./specification.ts";
import type { Undertaking } from "./undertaking.ts";

/** All that is decided about a new account, a newborn's or a successor's, before anything is sent. */
export type Founding = {
  name: string;
  settings: CellSettings;
  profile: AgentProfile;
  livenessWindow?: number;
  capital: bigint;
  /** What the owner sends the other two keys for their gas. */
  gifts: Record<"operator" | "guardian", bigint>;
};

const CAPITAL = { development: parseEther("0.05"), public: parseEther("0.005") };

/** A stop must never wait for gas, so the guardian gets enough for several, even if the price rises. */
const GUARDIAN = { gas: 2_000_000n, atLeast: parseEther("0.001") };

export async function planFounding(home: Home, config: CellConfig, capital?: bigint): Promise<Founding> {
  const { world, chain } = home;
  const { owner, operator, guardian, livenessWindow } = config.identity;
  if (config.identity.factory !== undefined) await assertFactory(home);
  const settings = {
    ...settingsOf(config),
    specification: await specificationFor(home),
    salt: await freeSalt(home, owner),
  };
  const { address: account, bindingId } = planCell(world, settings);
  const profile = profileOf(config, { ...settings, chainId: world.chainId, account, bindingId });

  cellDocuments(world, account, { profile, agentId: 0n, observedAt: 0n });
  if (livenessWindow !== undefined) await assertWindow(home, livenessWindow);

  const { maxFeePerGas } = await quoteFees(chain);
  return {
    name: config.name,
    settings,
    profile,
    livenessWindow,
    capital: capital ?? CAPITAL[chain.isDevelopment ? "development" : "public"],
    gifts: {
      operator: await shortfall(home.chain.reader, operator, config.policy.budget.dailyGasWei),
      guardian: await shortfall(home.chain.reader, guardian, max(GUARDIAN.atLeast, GUARDIAN.gas * maxFeePerGas)),
    },
  };
}

/** A file that was copied from another world's cell may still name that world's factory. */
async function assertFactory({ world, configPath }: Home): Promise<void> {
  if ((await world.cell.implementation.read("safetyRegistry")) === world.safety.bindings.address) return;
  throw new FogaError(`The factory that ${configPath} names makes cells of another world.`, {
    next: "Remove identity.factory from it.",
  });
}

/** One owner can have many cells. Each takes the first address that has no account yet. */
async function freeSalt({ world }: Home, owner: Address): Promise<bigint> {
  let salt = 0n;
  while ((await world.reader.code(cellAddress(world.cell, owner, salt))) !== "0x") salt++;
  return salt;
}

/** A contract in a role, such as a multisig, pays no gas itself and may refuse ether. */
export async function shortfall(reader: Reader, key: Address, wanted: bigint): Promise<bigint> {
  return (await reader.code(key)) === "0x" ? max(0n, wanted - (await reader.balance(key))) : 0n;
}

async function assertWindow({ world, configPath }: Home, seconds: number): Promise<void> {
  const longest = await world.liveness.registry.read("maxLivenessWindow");
  if (seconds <= longest) return;
  throw new FogaError(`${configPath} sets identity.livenessWindow to ${seconds}, which this world does not allow.`, {
    next: `Set it to ${longest} seconds or fewer.`,
  });
}

/**
 * Deploys the cell code where the world's book has none. Its addresses follow from the build, so the cell's file notes
 * the factory, and a later release still knows the account for a cell.
 */
export async function provideFactory({ home, owner, onStep }: Undertaking): Promise<void> {
  const { chain, world, configPath } = home;
  await provideCellCode(chain, world, owner, onStep);
  if ("cell/CellAccountFactory" in world.addresses) return;
  await setIdentityField(configPath, "factory", world.cell.factory.address);
}

/** What follows a new account's first documents: its own liveness window, and gas for the other two keys. */
export async function endow(work: Undertaking, scope: string, account: Address, founding: Founding): Promise<void> {
  const { livenessWindow, gifts, settings } = founding;
  if (livenessWindow !== undefined) {
    const calls = inEachRegistry(work.home.world, "window", (registry) =>
      registry.call("setLivenessWindow", [BigInt(livenessWindow)]),
    );
    await work.cellAt(account).send(scope, calls);
  }

  const payments: Calls = {};
  for (const role of ["operator", "guardian"] as const) {
    if (gifts[role] > 0n) payments[role] = transfer(settings[role], gifts[role]);
  }
  if (Object.keys(payments).length > 0) work.onStep(`Giving gas to the ${Object.keys(payments).join(" and the ")}`);
  await work.owner.send(`${scope}.gas`, payments);
}
