import { type Address, erc20Abi, isAddressEqual, zeroAddress } from "viem";
import { OPERATOR_GAS } from "../../core/cell/caps.ts";
import type { Actor } from "../../core/chain/actor.ts";
import type { Calls } from "../../core/chain/call.ts";
import { Contract } from "../../core/chain/contract.ts";
import { Revert } from "../../core/chain/revert.ts";
import type { SkillRights } from "../../core/flows/succession.ts";
import { recordIdOf } from "../../core/standards/discovery/anchors.ts";
import type { Descriptor } from "../../core/standards/discovery/descriptors.ts";
import { readRecord } from "../../core/standards/discovery/records.ts";
import { readSubmission, readTender, type Tender } from "../../core/standards/tenders/tender.ts";
import type { World } from "../../core/world/world.ts";

/** Whose estate: the cell, driven by its owner, and the block of its birth. */
type Survey = { world: World; cell: Actor; fromBlock: bigint };

/** A `descriptor` is one that the cell itself committed. A successor must not vouch for a stranger's. */
export type OwnedSkill = SkillRights & { descriptor?: Descriptor };

/** The calls that bring in what one tender owes the cell. */
export type Claim = { tokenId: bigint; calls: Calls };

const distinct = <T>(values: T[]) => [...new Set(values)];

/** Each skill that the cell holds or may update, however it came by it. */
export async function ownedSkills({ world, cell, fromBlock }: Survey): Promise<OwnedSkill[]> {
  const { token } = world.skills;
  const logs = await Promise.all([
    token.scan("Transfer", { args: { to: cell.address }, fromBlock }),
    token.scan("SkillUpdateAuthorityChanged", { args: { newAuthority: cell.address }, fromBlock }),
  ]);

  const owned: OwnedSkill[] = [];
  for (const tokenId of distinct(logs.flat().map(({ args }) => args.tokenId))) {
    const [holder, authority, record] = await Promise.all([
      token.read("ownerOf", [tokenId]),
      token.read("updateAuthorityOf", [tokenId]),
      readRecord(world.discovery, recordIdOf(world.chainId, { target: token.address, id: tokenId })),
    ]);
    const [isHolder, isAuthority] = [holder === cell.address, authority === cell.address];
    const isOurs = record?.status === "Active" && record.controller === cell.address && record.adopted;
    const descriptor = (isOurs && record.descriptor) || undefined;
    if (isHolder || isAuthority) owned.push({ tokenId, isHolder, isAuthority, descriptor });
  }
  return owned;
}

/**
 * The tenders that the cell worked for or paid into: which are still open, what the others owe it, and the ERC-20s
 * that they pay in. A tender that a stranger merely gave it does not count, so nobody can hold a migration up.
 */
export async function tenderAffairs(survey: Survey) {
  const { world, cell, fromBlock } = survey;
  const { token } = world.tenders;
  const [submitted, funded] = await Promise.all([
    token.scan("FulfillmentSubmitted", { args: { fulfiller: cell.address }, fromBlock }),
    token.scan("TenderFunded", { args: { funder: cell.address }, fromBlock }),
  ]);
  const fundedIds = new Set(funded.map(({ args }) => args.tokenId));

  const open: bigint[] = [];
  const claims: Claim[] = [];
  const assets: Address[] = [];
  for (const tokenId of distinct([...submitted.map(({ args }) => args.tokenId), ...fundedIds])) {
    const tender = await readTender(world.tenders, tokenId);
    const pending = await pendingIn(world, tender);
    const hasStake = fundedIds.has(tokenId) && tender.escrow > 0n;
    const awaitsPay = pending.some(({ fulfiller, isPayable }) => isPayable && fulfiller === cell.address);
    const isLocked = takesWork(tender) || pending.some(({ isReleasable }) => !isReleasable);
    if (awaitsPay || (hasStake && isLocked)) {
      open.push(tokenId);
      continue;
    }

    const calls: Calls = hasStake ? await refundCalls(survey, tender, pending) : {};
    const credit = await token.read("creditOf", [tokenId, cell.address]);
    if (credit > 0n) calls.credit = token.call("withdrawCredit", [tokenId, cell.address]);
    if (Object.keys(calls).length > 0) claims.push({ tokenId, calls });
    assets.push(tender.terms.asset);
  }
  return { open, claims, assets };
}

const isPast = ({ terms, block }: Tender) => terms.settleBy !== 0n && block.timestamp > terms.settleBy;

function takesWork(tender: Tender): boolean {
  const { maxCompletions } = tender.terms;
  return !tender.cancelled && !isPast(tender) && (maxCompletions === 0n || tender.completions < maxCompletions);
}

/** A judged submission waits for its ruling. A machine's lapses with the tender, but holds its reward for a whole window. */
async function pendingIn(world: World, tender: Tender) {
  const pending = [];
  for (let id = tender.submissionCount; pending.length < tender.pending; id--) {
    const { status, fulfiller, machineSettled, submittedAt } = await readSubmission(world.tenders, tender.tokenId, id);
    if (status !== "Pending") continue;
    const isReleasable = machineSettled && tender.block.timestamp > submittedAt + tender.terms.judgmentWindow;
    pending.push({ id, fulfiller, isPayable: !(machineSettled && isPast(tender)), isReleasable });
  }
  return pending;
}

/** The calls that take back what is left of the cell's funding. There are none if the rest is not the cell's to take. */
async function refundCalls({ world, cell }: Survey, tender: Tender, pending: { id: bigint }[]): Promise<Calls> {
  const { token } = world.tenders;
  const { tokenId } = tender;
  const calls: Calls = {};
  if (!tender.cancelled && !isPast(tender)) calls.cancel = token.call("cancelTask", [tokenId]);
  for (const { id } of pending) calls[`release.${id}`] = token.call("releaseExpired", [tokenId, id]);
  calls.reclaim = token.call("reclaimEscrow", [tokenId]);

  return cell.simulate(calls).then(
    () => calls,
    (error) => (error instanceof Revert ? {} : Promise.reject(error)),
  );
}

/** The ERC-20s that the cell has dealt in: these, and those with a cap. Whatever else was sent to it is not touched. */
export async function knownTokens({ world, cell, fromBlock }: Survey, assets: readonly Address[]): Promise<Address[]> {
  const caps = await world.cell.account(cell.address).scan("CapChanged", { fromBlock });
  return distinct([...assets, ...caps.map(({ args }) => args.asset)]).filter(
    (asset) => !isAddressEqual(asset, zeroAddress) && !isAddressEqual(asset, OPERATOR_GAS),
  );
}

export const tokenAt = ({ reader }: World, address: Address) => new Contract(reader, erc20Abi, address);
