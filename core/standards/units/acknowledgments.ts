import { type Address, type Hex, isAddressEqual } from "viem";
import * as z from "zod";
import type { BlockRange } from "../../chain/reader.ts";
import { unlessReverted } from "../../chain/revert.ts";
import { keccakJcs } from "../../formats/json.ts";
import { accountRef } from "../../formats/references.ts";
import { controls } from "../standing/control.ts";
import { tokenSubject } from "../standing/subjects.ts";
import type { UnitsContracts } from "./contracts.ts";
import { type Element, isDeclaration, type UnitDefinition, underlyingOf } from "./definitions.ts";
import { elementId, pinnedBy, type UnitVersion } from "./identifiers.ts";
import { AckKind } from "./units.ts";

const expectedAcks = z.array(z.string()).catch([]);

/**
 * Who stands behind a definition, which anyone can write about anything. Anyone can acknowledge too, so each
 * acknowledgment says whether its account `controls` the element today. A declared pair is confirmed if both of its
 * positions are in `confirmed`, and is otherwise only claimed.
 */
export async function readAcknowledgments(
  units: UnitsContracts,
  { unitId, version, definition }: UnitVersion & { definition: UnitDefinition },
  since: Pick<BlockRange, "fromBlock"> = {},
) {
  const standing = await standingAcknowledgments(units, { unitId, version }, since);
  const relationsTo = (id: Hex) => definition.relations.filter(({ from, to }) => from === "unit" && to === id);

  async function reportOn(element: Element) {
    const id = elementId(element);
    const given = await Promise.all(
      standing
        .filter((each) => each.elementId === id)
        .map(async ({ kind, account }) => ({
          kind: AckKind.nameOf(kind),
          account,
          controls: await controlsRef(units, account, element.ref),
        })),
    );
    const relations = relationsTo(id);
    const isDependency = relations.length > 0 && relations.every(({ type }) => type === "depends-on");
    return { elementId: id, expected: isDependency ? [] : expectedAcks.parse(element.expectedAcks), given };
  }

  async function speaksFor(account: Address, position: Element) {
    const ref = accountRef(units.registry.reader.chainId, account);
    return (
      relationsTo(elementId(position)).some(({ counterparty }) => `${counterparty}`.toLowerCase() === ref) ||
      controlsRef(units, account, underlyingOf(position)?.ref ?? position.ref)
    );
  }

  const declarations = [];
  for (const relation of definition.relations.filter(isDeclaration)) {
    const relationId = keccakJcs(relation);
    const positions = relation.elements ?? [relation.from, relation.to];
    const endorsements = standing.filter(
      (each) => each.elementId === relationId && each.kind === AckKind["description-endorsement"],
    );

    const confirmed = [];
    for (const position of definition.elements.filter((element) => positions.includes(elementId(element)))) {
      const endorsed = await Promise.all(endorsements.map(({ account }) => speaksFor(account, position)));
      if (endorsed.includes(true)) confirmed.push(elementId(position));
    }
    declarations.push({ relationId, relation, confirmed });
  }
  return { elements: await Promise.all(definition.elements.map(reportOn)), declarations };
}

/** Those that were given and not withdrawn since. */
async function standingAcknowledgments({ registry }: UnitsContracts, args: UnitVersion, since: BlockRange) {
  const logs = await registry.scan("Acknowledged", { args, ...since });
  const given = [...new Map(logs.map(({ args }) => [`${args.elementId}${args.kind}${args.account}`, args])).values()];
  const times = await Promise.all(
    given.map(({ unitId, version, elementId, kind, account }) =>
      registry.read("acknowledgedAt", [unitId, version, elementId, kind, account]),
    ),
  );
  return given.filter((_, index) => times[index] !== 0n);
}

/** False means not verified: only an account, an ERC-721 token or a unit of this chain can be asked about. */
async function controlsRef({ registry }: UnitsContracts, account: Address, ref: string): Promise<boolean> {
  const { chainId } = registry.reader;
  const unit = pinnedBy(ref, chainId, registry.address);
  if (unit !== null) {
    const controller = await unlessReverted(registry.read("controllerOf", [unit.unitId]));
    return controller !== null && isAddressEqual(controller, account);
  }

  const [, chain, token, id] = /^eip155:(\d+)\/erc721:(0x[0-9a-f]{40})\/(\d{1,77})$/.exec(ref.toLowerCase()) ?? [];
  if (chain !== `${chainId}` || id === undefined) return ref.toLowerCase() === accountRef(chainId, account);
  return controls(registry.reader, account, tokenSubject(chainId, token as Address, BigInt(id)));
}
