import { type Address, zeroAddress } from "viem";
import { cellContracts } from "../cell/contracts.ts";
import { type CellCode, deterministicCellCode } from "../cell/deployment.ts";
import { Contract, type Locate } from "../chain/contract.ts";
import type { Reader } from "../chain/reader.ts";
import { FogaError } from "../errors.ts";
import { decisionsContracts } from "../standards/decisions/contracts.ts";
import { discoveryContracts } from "../standards/discovery/contracts.ts";
import { disputesContracts } from "../standards/disputes/contracts.ts";
import { identityContracts } from "../standards/identity/contracts.ts";
import { livenessContracts } from "../standards/liveness/contracts.ts";
import { safetyContracts } from "../standards/safety/contracts.ts";
import { skillsContracts } from "../standards/skills/contracts.ts";
import { standingContracts } from "../standards/standing/contracts.ts";
import { swarmsContracts } from "../standards/swarms/contracts.ts";
import { tendersContracts } from "../standards/tenders/contracts.ts";
import { unitsContracts } from "../standards/units/contracts.ts";
import type { Book } from "./book.ts";

/** One deployment of the standards, as typed contracts. */
export type World = ReturnType<typeof connectWorld>;

/**
 * `cellCode` names the account and factory to use instead of the world's own.
 *
 * @example
 * const world = connectWorld(book, chain.reader);
 * await world.tenders.token.read("ownerOf", [1n]);
 */
export function connectWorld(book: Pick<Book, "worldId" | "contracts">, reader: Reader, cellCode?: CellCode) {
  const addresses: Readonly<Record<string, Address>> = Object.fromEntries(
    Object.entries(book.contracts).map(([id, { address }]) => [id, address]),
  );

  const shared = cellCode ?? ("cell/CellAccountFactory" in addresses ? {} : deterministicCellCode(addresses));
  const located: typeof addresses = { ...addresses, ...shared };

  const locate: Locate = (id, abi) => {
    const address = located[id];
    if (address !== undefined) return new Contract(reader, abi, address);
    // A world may lack a contract, and only what needs that one fails.
    return Object.defineProperty(new Contract(reader, abi, zeroAddress), "address", { get: () => lacks(id) });
  };

  function lacks(id: string): never {
    throw new FogaError(`The world ${book.worldId} has no ${id}.`, { next: "Add it with `foga world deploy`." });
  }

  return {
    id: book.worldId,
    chainId: reader.chainId,
    reader,
    addresses,
    locate,
    identity: identityContracts(locate),
    skills: skillsContracts(locate),
    tenders: tendersContracts(locate),
    standing: standingContracts(locate),
    liveness: livenessContracts(locate),
    decisions: decisionsContracts(locate),
    discovery: discoveryContracts(locate),
    swarms: swarmsContracts(locate),
    units: unitsContracts(locate),
    safety: safetyContracts(locate),
    disputes: disputesContracts(locate),
    cell: cellContracts(locate),
  };
}
