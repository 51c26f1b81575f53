import {
  type Abi,
  type Address,
  type Hex,
  hexToBigInt,
  isAddressEqual,
  toFunctionSelector,
  toFunctionSignature,
} from "viem";
import type { Call } from "../../core/chain/call.ts";
import { AIDRegistryAbi } from "../../core/generated/abis/AIDRegistry.ts";
import { ARDOnchainRegistryAbi } from "../../core/generated/abis/ARDOnchainRegistry.ts";
import { AUFUnitRegistryAbi } from "../../core/generated/abis/AUFUnitRegistry.ts";
import { CellAccountAbi } from "../../core/generated/abis/CellAccount.ts";
import { IdentityRegistryAbi } from "../../core/generated/abis/IdentityRegistry.ts";
import { KYASchemeRegistryAbi } from "../../core/generated/abis/KYASchemeRegistry.ts";
import { SkillTokenAbi } from "../../core/generated/abis/SkillToken.ts";
import type { Cell, Role } from "../cell.ts";
import type { Gate } from "../gate.ts";
import { whyDestructive } from "./destructive.ts";
import { callsWithin, type Sent, selectorOf } from "./nested-calls.ts";
import { contractName } from "./summary.ts";

/** Some tokens keep an allowance in 96 bits, and take the largest for no limit. */
const UNLIMITED = 2n ** 96n - 1n;

const bySelector = (signatures: readonly string[]) =>
  new Map<string, string>(signatures.map((each) => [toFunctionSelector(each), each.slice(0, each.indexOf("("))]));

const ALLOWANCES = bySelector(["approve(address,uint256)", "increaseAllowance(address,uint256)"]);
const PERMIT2_ALLOWANCE = toFunctionSelector("approve(address,address,uint160,uint48)");
const APPROVAL_FOR_ALL = toFunctionSelector("setApprovalForAll(address,bool)");

/** On an ERC-721 these give the token away, though an ERC-20 has the first two as well. */
const TOKEN_HANDOVERS = bySelector([
  "approve(address,uint256)",
  "transferFrom(address,address,uint256)",
  "safeTransferFrom(address,address,uint256)",
  "safeTransferFrom(address,address,uint256,bytes)",
]);

/** Whichever contract has them. */
const COMMON_HANDOVERS = bySelector([
  "transferOwnership(address)",
  "renounceOwnership()",
  "setOwner(address)",
  "upgradeTo(address)",
  "upgradeToAndCall(address,bytes)",
]);

const functionsOf = (abi: Abi, ...names: string[]) =>
  abi.flatMap((entry) => (entry.type === "function" && names.includes(entry.name) ? toFunctionSignature(entry) : []));

/** The functions of the account and the world that hand control over, or end it. */
const OWN_HANDOVERS = bySelector([
  ...functionsOf(CellAccountAbi, "setOperator", "setRecovery", "proposeGuardian"),
  ...functionsOf(IdentityRegistryAbi, "setAgentWallet"),
  ...functionsOf(SkillTokenAbi, "setUpdateAuthority"),
  ...functionsOf(AIDRegistryAbi, "unbind", "retire"),
  ...functionsOf(ARDOnchainRegistryAbi, "transferOwnership"),
  ...functionsOf(AUFUnitRegistryAbi, "setController"),
  ...functionsOf(KYASchemeRegistryAbi, "transferSchemeController"),
]);

/** The first layer. No lease, judge or approval overrides it. */
export const scanGate: Gate = {
  name: "scan",
  check: async ({ capability, calls, effects: { commands = [] } }, { cell }) =>
    catastropheIn(Object.values(calls), capability.signer, cell) ?? commands.map(whyDestructive).find(Boolean),
};

/** What the owner signs with the owner's key may hand over what is the owner's. Nobody may approve without limit. */
export function catastropheIn(calls: readonly Call[], signer: Role, cell: Cell): string | undefined {
  for (const call of calls.flatMap(callsWithin)) {
    const { to } = call;
    if (to === undefined) continue;

    if (isUnlimited(call))
      return `It would give an unlimited approval on ${contractName(cell, to)}, which nothing can allow.`;
    const handover = signer === "owner" ? undefined : handoverBy(to, selectorOf(call.data), cell);
    if (handover)
      return `It would give away ownership or control, by ${handover} of ${contractName(cell, to)}. Only the owner's own key may.`;
  }
  return undefined;
}

const wordOf = (data: Hex, index: number) =>
  hexToBigInt(`0x${data.slice(10 + 64 * index, 74 + 64 * index).padEnd(64, "0")}`);

function isUnlimited({ data }: Sent): boolean {
  const selector = selectorOf(data);
  if (selector === APPROVAL_FOR_ALL) return wordOf(data, 1) !== 0n;
  if (selector === PERMIT2_ALLOWANCE) return wordOf(data, 2) >= UNLIMITED;
  return ALLOWANCES.has(selector) && wordOf(data, 1) >= UNLIMITED;
}

function handoverBy(to: Address, selector: string, { world }: Cell): string | undefined {
  const tokens = [world.addresses.identity8004, world.addresses["8338/SkillToken"], world.addresses["8414/TaskToken"]];
  const isToken = tokens.some((token) => token && isAddressEqual(token, to));
  return (
    COMMON_HANDOVERS.get(selector) ??
    OWN_HANDOVERS.get(selector) ??
    (isToken ? TOKEN_HANDOVERS.get(selector) : undefined)
  );
}
