import { type Address, type Hex, isAddressEqual, size, slice, zeroAddress } from "viem";
import { unlessReverted } from "../../../chain/revert.ts";
import type { IdentityRegistry } from "../../identity/contracts.ts";
import type { LivenessRegistry } from "../contracts.ts";

/** A span `[from, until)` of block time in which an anchor was bound to an agent and held it. */
export type AuthorityInterval = { registry: Address; agentId: bigint; from: number; until: number | null };

type Relation = { bound: boolean; owner: Address; wallet: Address };
type Change = { blockNumber: bigint; logIndex: number; sets: Partial<Relation> };
type Registries = { liveness: LivenessRegistry; identity: IdentityRegistry };

/**
 * Rebuilds from the logs when an anchor spoke for agents of this identity registry. The answer is null if the logs
 * end at another owner or wallet than the registry now reports, for then none of them can be believed.
 */
export async function authorityIntervals(
  registries: Registries,
  anchor: Address,
  fromBlock?: bigint,
): Promise<AuthorityInterval[] | null> {
  const { liveness, identity } = registries;
  const filter = { args: { anchor, registry: identity.address }, fromBlock };
  const bindings = (await Promise.all([liveness.scan("Bound", filter), liveness.scan("Unbound", filter)])).flatMap(
    (logs, kind) => logs.map((log) => ({ ...log, sets: { bound: kind === 0 } })),
  );

  const intervals: AuthorityInterval[] = [];
  for (const agentId of new Set(bindings.map(({ args }) => args.agentId))) {
    const ofAgent = bindings.filter(({ args }) => args.agentId === agentId);
    const { turns, relation } = replay(anchor, [...ofAgent, ...(await custodyChanges(identity, agentId, fromBlock))]);
    if (!(await isCurrent(identity, agentId, relation))) return null;

    const times = await Promise.all(
      turns.map(async (block) => Number((await identity.reader.at(block).block()).timestamp)),
    );
    for (const [turn, from] of times.entries()) {
      const until = times[turn + 1] ?? null;
      if (turn % 2 === 0 && from !== until) intervals.push({ registry: identity.address, agentId, from, until });
    }
  }
  return intervals.sort((a, b) => a.from - b.from);
}

async function custodyChanges(identity: IdentityRegistry, agentId: bigint, fromBlock?: bigint): Promise<Change[]> {
  const [transfers, wallets] = await Promise.all([
    identity.scan("Transfer", { args: { tokenId: agentId }, fromBlock }),
    identity.scan("MetadataSet", { args: { agentId, indexedMetadataKey: "agentWallet" }, fromBlock }),
  ]);
  return [
    ...transfers.map((log) => ({ ...log, sets: { owner: log.args.to, wallet: zeroAddress } })),
    ...wallets.map((log) => ({ ...log, sets: { wallet: walletIn(log.args.metadataValue) } })),
  ];
}

/** The official registry logs a wallet as 20 bytes, and others as a padded word. */
const walletIn = (value: Hex): Address => ([20, 32].includes(size(value)) ? slice(value, -20) : zeroAddress);

/** Gives the blocks at which authority began and ended, in turn, and the relation that the changes end at. */
function replay(anchor: Address, changes: Change[]) {
  const relation: Relation = { bound: false, owner: zeroAddress, wallet: zeroAddress };
  const turns: bigint[] = [];
  for (const change of changes.sort((a, b) => Number(a.blockNumber - b.blockNumber) || a.logIndex - b.logIndex)) {
    const { bound, owner, wallet } = Object.assign(relation, change.sets);
    const holds = bound && (isAddressEqual(owner, anchor) || isAddressEqual(wallet, anchor));
    const held = turns.length % 2 === 1;
    if (holds !== held) turns.push(change.blockNumber);
  }
  return { turns, relation };
}

async function isCurrent(identity: IdentityRegistry, agentId: bigint, relation: Relation) {
  const [owner, wallet] = await Promise.all([
    unlessReverted(identity.read("ownerOf", [agentId])),
    unlessReverted(identity.read("getAgentWallet", [agentId])),
  ]);
  return isAddressEqual(owner ?? zeroAddress, relation.owner) && isAddressEqual(wallet ?? zeroAddress, relation.wallet);
}
