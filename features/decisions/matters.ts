import { type Address, decodeFunctionData, type Hex, numberToHex } from "viem";
import { keccakAbi } from "../../core/formats/abi-hash.ts";
import { tenderAdapterAt } from "../../core/standards/decisions/contracts.ts";
import { decisionAdapterAt } from "../../core/standards/swarms/contracts.ts";
import { isBuiltAs } from "../../core/world/code.ts";
import type { Cell } from "../../node/cell.ts";
import { findSubmission, findTender } from "../market/queries.ts";
import type { IndexedSubmission, IndexedTender } from "../market/tender.ts";
import { charterAt } from "../swarms/projection.ts";
import { findSwarm } from "../swarms/queries.ts";
import type { IndexedSwarm } from "../swarms/tables.ts";
import type { IndexedIssue } from "./tables.ts";

/** What an issue decides. It is `other` unless its consumer is an adapter of ours, whose word on that can be trusted. */
export type Matter =
  | { kind: "case"; tender: IndexedTender; submission: IndexedSubmission }
  | { kind: "proposal"; swarm: IndexedSwarm }
  | { kind: "other" };

type Adapter = { kind: "council"; secondsNeeded: bigint } | { kind: "swarm" } | null;

/** By cell, so that an address is asked about once. */
const knownAdapters = new WeakMap<Cell, Map<Address, Adapter>>();

export const obligationOf = ({ world }: Cell, { tokenId, id }: Pick<IndexedSubmission, "tokenId" | "id">): Hex =>
  keccakAbi("address task, uint256 tokenId, uint256 submissionId", [world.tenders.token.address, tokenId, id]);

/** Which of our adapters for this world is at an address. No other code is called with gas that no budget limits. */
export async function adapterAt(cell: Cell, address: Address): Promise<Adapter> {
  const known = knownAdapters.get(cell) ?? new Map<Address, Adapter>();
  knownAdapters.set(cell, known);
  if (!known.has(address)) known.set(address, await identify(cell, address));
  return known.get(address) ?? null;
}

async function identify({ world }: Cell, address: Address): Promise<Adapter> {
  const { reader, decisions, tenders, swarms } = world;
  if (await isBuiltAs(reader, address, "ACDFTaskTenderAdapter")) {
    const adapter = tenderAdapterAt(reader, address);
    const [registry, task, policyId, margin] = await Promise.all([
      adapter.read("registry"),
      adapter.read("task"),
      adapter.read("policyId"),
      adapter.read("margin"),
    ]);
    if (registry !== decisions.registry.address || task !== tenders.token.address) return null;
    const { maxTotalDuration } = await decisions.policies.read("timingOf", [policyId]);
    return { kind: "council", secondsNeeded: maxTotalDuration + margin };
  }
  if (!(await isBuiltAs(reader, address, "SwarmDecisionAdapter"))) return null;

  const adapter = decisionAdapterAt(reader, address);
  const [registry, votes] = await Promise.all([adapter.read("swarms"), adapter.read("decisions")]);
  return registry === swarms.registry.address && votes === decisions.registry.address ? { kind: "swarm" } : null;
}

export async function matterOf(cell: Cell, { consumer, subjectId, issueId }: IndexedIssue): Promise<Matter> {
  const { store, world } = cell;
  const adapter = await adapterAt(cell, consumer);
  if (adapter?.kind === "swarm") {
    const swarm = await findSwarm(store, numberToHex(subjectId, { size: 32 }));
    if (swarm) return { kind: "proposal", swarm };
  }
  if (adapter?.kind === "council") {
    const [, , tokenId, submissionId] = await tenderAdapterAt(world.reader, consumer).read("caseOf", [issueId]);
    const [tender, submission] = [await findTender(store, tokenId), await findSubmission(store, tokenId, submissionId)];
    if (tender && submission) return { kind: "case", tender, submission };
  }
  return { kind: "other" };
}

/** What a proposal would have the swarm registry do and, for an amendment, the charter that it would bring. */
export async function proposedIn({ world }: Cell, { consumer, issueId: id }: IndexedIssue) {
  const { 7: data } = await decisionAdapterAt(world.reader, consumer).read("proposalOf", [id]);
  try {
    const { functionName: call, args } = decodeFunctionData({ abi: world.swarms.registry.abi, data });
    return call === "amend" ? { call, ...(await charterAt(args[2], args[1], 0n)) } : { call };
  } catch {
    return { call: "malformed" };
  }
}
