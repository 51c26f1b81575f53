import { type Address, concat, getAddress, getCreate2Address, zeroAddress } from "viem";
import type { Call, Calls } from "../chain/call.ts";
import { FogaError } from "../errors.ts";
import { keccakAbi } from "../formats/abi-hash.ts";
import { bindingIdOf, encodeRequirement } from "../standards/safety/identifiers.ts";
import type { SpecificationPin } from "../standards/safety/types.ts";
import type { World } from "../world/world.ts";
import { batchOf } from "./batch.ts";
import { type Cap, ETHER, OPERATOR_GAS } from "./caps.ts";
import type { CellContracts } from "./contracts.ts";
import { cellBinding, requirementFor } from "./covenant.ts";
import { cloneOf } from "./recognition.ts";
import { birthPermissions, type ScopeGroup } from "./scope.ts";

export type CellSettings = {
  owner: Address;
  operator: Address;
  guardian: Address;
  /** Who may sweep funds to the owner, beside the owner. */
  recovery?: Address;
  /** Tells one owner's accounts apart. */
  salt?: bigint;
  operatorValidUntil?: bigint;
  dailyEtherCap: bigint;
  /** What the operator may draw for its own gas in a day. Without it, nothing. */
  dailyGasCap?: bigint;
  tokenCaps?: readonly Cap[];
  groups: readonly ScopeGroup[];
  specification: SpecificationPin;
};

type Creation = {
  /** The account's first batch, made as its owner's. */
  calls?: Calls;
  /** Ether that the owner pays in. */
  capital?: bigint;
  /** Without its binding the account can do nothing until the owner adopts one. */
  adopt?: boolean;
};

/** The address of an owner's account, which is known before it exists. */
export function cellAddress({ factory, implementation }: CellContracts, owner: Address, salt = 0n): Address {
  return getCreate2Address({
    from: factory.address,
    salt: keccakAbi("address, uint256", [owner, salt]),
    // The creation code of an ERC-1167 clone.
    bytecode: concat(["0x3d602d80600a3d3981f3", cloneOf(implementation.address)]),
  });
}

/**
 * Works out a new account without reading the chain. `create` gives the one call, for the owner's own key, that
 * deploys and configures it.
 *
 * @example
 * const plan = planCell(world, { owner, operator, guardian, dailyEtherCap, groups: ["identity"], specification });
 * await ownerKey.send("birth", { create: plan.create({ capital }) });
 */
export function planCell(world: Pick<World, "chainId" | "addresses" | "cell" | "safety">, settings: CellSettings) {
  const { owner, operator, guardian, specification, salt = 0n } = settings;
  requireThreeKeys(settings);

  const address = cellAddress(world.cell, owner, salt);
  const binding = cellBinding({ chainId: world.chainId, account: address, guardian, specification });
  const requirement = requirementFor(address, binding);
  const caps = [
    { asset: ETHER, daily: settings.dailyEtherCap },
    { asset: OPERATOR_GAS, daily: settings.dailyGasCap ?? 0n },
    ...(settings.tokenCaps ?? []),
  ];

  function create({ calls = {}, capital = 0n, adopt = true }: Creation = {}): Call {
    const birth = {
      owner,
      salt,
      operator,
      operatorValidUntil: settings.operatorValidUntil ?? 0n,
      guardian,
      recovery: settings.recovery ?? zeroAddress,
      caps: caps.filter(({ daily }) => daily !== 0n),
      permissions: birthPermissions(world, address, settings.groups),
      requirement: encodeRequirement(requirement),
      bindings: adopt ? [binding] : [],
      calls: batchOf(calls),
    };
    return world.cell.factory.call("create", [birth], { value: capital });
  }

  const bindingId = bindingIdOf(world.chainId, world.safety.bindings.address, address, binding);
  return { address, requirement, binding, bindingId, create };
}

export type CellPlan = ReturnType<typeof planCell>;

function requireThreeKeys({ owner, operator, guardian }: CellSettings) {
  if (new Set([owner, operator, guardian].map((address) => getAddress(address))).size === 3) return;
  throw new FogaError(
    "A cell's owner, operator and guardian must be three different addresses, or its caps and its stop would bind nobody.",
    { next: "Make a separate key for each role." },
  );
}
