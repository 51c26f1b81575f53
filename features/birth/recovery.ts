import type { Address } from "viem";
import { FogaError } from "../../core/errors.ts";
import { recordIdOf } from "../../core/standards/discovery/anchors.ts";
import { readAnchor } from "../../core/standards/liveness/anchor.ts";
import { startBlockOf } from "../../node/follower/start-block.ts";
import type { Home } from "../../node/home.ts";
import type { Identity } from "./identity.ts";

/** Reads a born cell's ids from the chain, for a store that was lost. */
export async function readIdentity({ world, book, chain }: Home, address: Address): Promise<Identity> {
  const account = world.cell.account(address);
  const fromBlock = await startBlockOf(address, book, chain);
  const [{ binding, state }, [bindingId], requirement, [created], [unit]] = await Promise.all([
    readAnchor(world.liveness.registry, address),
    account.read("presentedBindings"),
    account.read("requirement"),
    world.cell.factory.scan("CellCreated", { args: { account: address }, fromBlock }),
    world.units.registry.scan("UnitRegistered", { args: { controller: address }, fromBlock }),
  ]);
  const [clause] = requirement.clauses;
  const [version] = clause?.versions ?? [];
  if (!(binding && bindingId && clause && version && created && unit)) {
    throw new FogaError(`The account ${address} is ${state}, and does not have a whole identity in this world.`, {
      next: "Restore the cell's store from a backup. For a new cell, run `foga cell new`.",
    });
  }

  const { specRegistry: registry, specId } = clause;
  const { contentHash } = await world.safety.specifications.read("versionOf", [specId, version]);
  return {
    agentId: binding.agentId,
    bindingId,
    recordId: recordIdOf(world.chainId, { target: address, id: 0n }),
    unitId: unit.args.unitId,
    specification: { registry, specId, version, contentHash },
    bornAt: created.blockNumber,
  };
}
