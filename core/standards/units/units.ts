import { type Address, type Hex, isAddress, zeroAddress } from "viem";
import * as z from "zod";
import type { Call, Landed } from "../../chain/call.ts";
import { FogaError } from "../../errors.ts";
import { inlineUri } from "../../formats/data-uri.ts";
import { enumeration } from "../../formats/enumeration.ts";
import { keccakJcs } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";
import type { UnitsContracts } from "./contracts.ts";
import { relatedElements, type UnitDefinition } from "./definitions.ts";
import { aufDocument, committedDocument } from "./documents.ts";
import { faultsIn } from "./faults.ts";
import { pinnedBy, type UnitVersion } from "./identifiers.ts";

/** By the names that documents use. */
export const AckKind = enumeration(
  "none",
  "participation",
  "resource-use",
  "fund-operation",
  "description-endorsement",
);

export type Unit = UnitVersion & {
  /** Who may publish the next version. Anyone can name anyone, so it shows neither authorship nor any right. */
  controller: Address;
  boundaryHash: Hex;
  contains: readonly UnitVersion[];
  /** Null unless it is inline, has the boundary's hash and is of a form that we understand. */
  definition: UnitDefinition | null;
};

const members = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).catchall(z.json());

const definitionSchema = aufDocument("unit-definition", {
  unit: members({ name: z.string() }),
  elements: z.array(members({ kind: z.string(), ref: z.string() })),
  relations: z.array(
    members({
      type: z.string(),
      from: z.string().optional(),
      to: z.string().optional(),
      elements: z.array(z.string()).optional(),
    }),
  ),
  ports: z.array(members({ id: z.string(), direction: z.string(), class: z.string() })),
  authorities: members({ definitionController: z.string(), settlementAccounts: z.array(z.string()).optional() }),
});

/**
 * The call that registers a unit. The controller and the contained units are taken from the definition, so the chain
 * and the document cannot disagree.
 *
 * @example
 * const landed = await cell.send("birth", { unit: registerUnit(world.units, cellUnit({ chainId, account, name })) });
 * const [unitId] = registeredUnitIds(world.units, landed);
 */
export function registerUnit(units: UnitsContracts, definition: UnitDefinition): Call {
  const controller = controllerIn(definition, units.registry.reader.chainId);
  return units.registry.call("registerUnit", [controller, ...versionOf(units, definition)]);
}

/** The call by which a unit's controller publishes its next definition. */
export function publishVersion(units: UnitsContracts, unitId: bigint, definition: UnitDefinition): Call {
  return units.registry.call("publishVersion", [unitId, ...versionOf(units, definition)]);
}

/** The ids that these transactions' units were given, in order. */
export const registeredUnitIds = ({ registry }: UnitsContracts, landed: Pick<Landed, "logs">): bigint[] =>
  registry.events("UnitRegistered", landed).map(({ unitId }) => unitId);

/** One version of a unit. The registry's own refusal is raised where there is none. */
export async function readUnit({ registry }: UnitsContracts, { unitId, version }: UnitVersion): Promise<Unit> {
  const [boundaryHash, uri, , count] = await registry.read("versionOf", [unitId, version]);
  const [controller, definition, contains] = await Promise.all([
    registry.read("controllerOf", [unitId]),
    committedDocument(uri, boundaryHash, definitionSchema),
    Promise.all(
      Array.from({ length: Number(count) }, (_, i) => registry.read("containedAt", [unitId, version, BigInt(i)])),
    ),
  ]);
  return { unitId, version, controller, boundaryHash, contains, definition };
}

function versionOf({ registry }: UnitsContracts, definition: UnitDefinition) {
  const faults = faultsIn(definition);
  if (faults.length > 0) throw new FogaError(`The definition does not follow ERC-8454: ${faults.join("; ")}.`);

  const contains = relatedElements(definition, "contains").map(({ ref }) => {
    const pinned = pinnedBy(ref, registry.reader.chainId, registry.address);
    if (pinned !== null) return pinned;
    throw new FogaError(`A unit can contain only versions of units in its own registry, and ${ref} is not one.`, {
      next: "Include it by a `depends-on` relation instead.",
    });
  });
  return [keccakJcs(definition), inlineUri(definition), contains] as const;
}

function controllerIn({ authorities: { definitionController } }: UnitDefinition, chainId: number): Address {
  if (definitionController === "none") return zeroAddress;

  const address = definitionController.toLowerCase().slice(-42);
  if (isAddress(address) && accountRef(chainId, address) === definitionController.toLowerCase()) return address;
  throw new FogaError(`The definition's controller, ${definitionController}, is not an account on chain ${chainId}.`);
}
