import type { Address } from "viem";
import * as z from "zod";
import { FogaError } from "../../errors.ts";
import type { Json } from "../../formats/json.ts";
import { accountRef, nativeAssetRef, tokenRef } from "../../formats/references.ts";
import { elementId, type UnitVersion, unitRef } from "./identifiers.ts";

type Members = { readonly [member: string]: Json | undefined };

export type Element = Members & { kind: string; ref: string };

/** It runs from `from` to `to`, each "unit" or an element's id. A claim's identity may list `elements` instead. */
export type Relation = Members & { type: string; from?: string; to?: string; elements?: readonly string[] };

export type Port = Members & { id: string; direction: string; class: string };

/** What a unit is made of, and through which ports things enter and leave it. */
export type UnitDefinition = Members & {
  unit: Members & { name: string };
  elements: readonly Element[];
  relations: readonly Relation[];
  ports: readonly Port[];
  /** `definitionController` is a CAIP-10 account, or "none" for a unit that is frozen from the start. */
  authorities: Members & { definitionController: string; settlementAccounts?: readonly string[] };
};

type Heading = { chainId: number; name: string; controller: Address };

/** A cell: the agent, the treasury in its account, and the work and money that cross its boundary. */
export function cellUnit({ chainId, account, name }: Omit<Heading, "controller"> & { account: Address }) {
  const agent = { kind: "agent", ref: accountRef(chainId, account) };
  const treasury = treasuryOf(chainId, account);
  return definition(
    { chainId, name, controller: account },
    { elements: [agent, treasury], relations: [owned(agent), included("holds", treasury)], ports: workPorts(chainId) },
  );
}

/** A skill token. Its id is inside the hash, so this can only be registered after the mint has landed. */
export function skillUnit({ token, tokenId, ...heading }: Heading & { token: Address; tokenId: bigint }) {
  const skill = { kind: "skill", ref: tokenRef(heading.chainId, token, tokenId) };
  const calls = { id: "calls-out", direction: "out", class: "deliverable", template: "auf:port:service-out@1" };
  const fees = { ...fundsPort(heading.chainId, "in"), id: "fees-in" };
  return definition(heading, { elements: [skill], relations: [owned(skill)], ports: [calls, fees] });
}

type SwarmDescription = Heading & {
  account: Address;
  /** The unit registry, which must hold the members' units too. */
  registry: Address;
  members: readonly (UnitVersion & { account: Address })[];
};

/** A swarm: its own treasury, and its members' units at pinned versions. */
export function swarmUnit({ account, registry, members, ...heading }: SwarmDescription) {
  const { chainId } = heading;
  const units = members.map((member) => ({ kind: "unit", ref: unitRef(chainId, registry, member) }));
  const treasury = treasuryOf(chainId, account);
  const treasuries = [treasury, ...members.map((member) => treasuryOf(chainId, member.account))];

  // Unless they are declared distinct, no valuation may add the treasuries up: they might be one claim.
  const distinct = {
    type: "distinct-claim",
    elements: treasuries.map(elementId),
    basis: ["Each is the balance of a different account."],
  };
  return definition(heading, {
    elements: [...units, ...treasuries],
    relations: [
      ...units.map((unit) => included("contains", unit)),
      included("holds", treasury),
      ...(members.length > 0 ? [distinct] : []),
    ],
    ports: workPorts(chainId),
  });
}

/** The elements that the unit itself is tied to by relations of this type. */
export function relatedElements({ elements, relations }: UnitDefinition, type: string): Element[] {
  const byId = new Map<string | undefined, Element>(elements.map((element) => [elementId(element), element]));
  return relations.filter((each) => each.type === type && each.from === "unit").flatMap(({ to }) => byId.get(to) ?? []);
}

/** Whether the relation says that positions are one claim, or that they are not. */
export const isDeclaration = ({ type }: Relation) => type === "same-claim" || type === "distinct-claim";

const underlying = z.object({ ref: z.string(), port: z.string().optional() });

/** What a position is a claim on, if it says. */
export const underlyingOf = (position: Element) => underlying.safeParse(position.underlying).data;

/** The accounts whose money is the unit's own: those that it holds or settles in. A contained unit's are not. */
export function accountsOf(definition: UnitDefinition): string[] {
  const held = relatedElements(definition, "holds").filter(({ kind }) => kind === "financial-position");
  const settling = definition.authorities.settlementAccounts ?? [];
  return [...held.map(({ ref }) => ref), ...settling].map((account) => account.toLowerCase());
}

function definition(
  { chainId, name, controller }: Heading,
  parts: Pick<UnitDefinition, "elements" | "relations" | "ports">,
): UnitDefinition {
  if (name.trim() === "") throw new FogaError("A unit needs a name.");
  const repeated = parts.elements.find((element, index, all) => all.findIndex(isSame(element)) < index);
  if (repeated !== undefined) throw new FogaError(`The unit would list the ${repeated.kind} ${repeated.ref} twice.`);

  return {
    auf: "1.0",
    kind: "unit-definition",
    unit: { name: name.trim() },
    ...parts,
    authorities: { definitionController: accountRef(chainId, controller) },
  };
}

const isSame = (one: Element) => (other: Element) => one.kind === other.kind && one.ref === other.ref;

const treasuryOf = (chainId: number, account: Address) => ({
  kind: "financial-position",
  ref: accountRef(chainId, account),
});

const included = (type: string, element: Element) => ({ type, from: "unit", to: elementId(element) });

const owned = (element: Element) => ({ ...included("owns", element), share: "1", exclusive: true });

const fundsPort = (chainId: number, direction: "in" | "out") => ({
  id: `funds-${direction}`,
  direction,
  class: "funds",
  template: `auf:port:funds-${direction}@1`,
  asset: nativeAssetRef(chainId),
});

const workPorts = (chainId: number) => [
  { id: "deliverable-out", direction: "out", class: "deliverable", template: "auf:port:deliverable-out@1" },
  fundsPort(chainId, "in"),
  fundsPort(chainId, "out"),
];
