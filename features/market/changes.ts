import { type Address, type Log, parseEventLogs, zeroAddress } from "viem";
import { Revert } from "../../core/chain/revert.ts";
import type { TendersContracts } from "../../core/standards/tenders/contracts.ts";
import { taskIn } from "../../core/standards/tenders/task-document.ts";
import type { Change, Projection } from "../../node/follower/projection.ts";
import type { IndexedSubmission, IndexedTender } from "./tender.ts";

export type TenderChange =
  | { kind: "set"; fields: Partial<IndexedTender>; uri?: string }
  | { kind: "funded"; funder: Address; escrow: bigint }
  | { kind: "submitted"; submission: Omit<IndexedSubmission, "judge">; uri?: string }
  | { kind: "ruled"; id: bigint; status: "Accepted" | "Rejected" }
  | { kind: "reclaimed"; amount: bigint; funder?: Address }
  /** Negative for a withdrawal. */
  | { kind: "credited"; account: Address; amount: bigint };

type Token = TendersContracts["token"];
type TenderEvent = ReturnType<typeof eventsIn>[number];

/** Twice what the world's own token can store. A longer URI is indexed as none. */
export const MAX_URI_LENGTH = 49_152;
const MAX_SKILL_NAME = 128;
const EVENTS_AT_ONCE = 64;

/** What a stranger put in a tender can make a read of it revert. That is the tender's fault, and stops nothing. */
export const unlessRevert =
  <T>(instead: T) =>
  (error: unknown): T => {
    if (error instanceof Revert) return instead;
    throw error;
  };

const eventsIn = (token: Token, logs: Log[]) => parseEventLogs({ abi: token.abi, logs });

export const changesOf: Projection<TenderChange>["changesOf"] = async (logs, { tenders: { token } }, stateFor) => {
  async function changesIn(event: TenderEvent): Promise<Change<TenderChange>[]> {
    const detail = await meaningOf(event, token.at(stateFor(event.blockNumber)));
    if (detail === undefined || !("tokenId" in event.args)) return [];
    return [{ subject: String(event.args.tokenId), block: event.blockNumber, detail }];
  }

  const changes: Change<TenderChange>[] = [];
  for (let first = 0; first < logs.length; first += EVENTS_AT_ONCE) {
    const events = eventsIn(token, logs.slice(first, first + EVENTS_AT_ONCE));
    changes.push(...(await Promise.all(events.map(changesIn))).flat());
  }
  return changes;
};

/** The chain is read only for what no event tells: a mint's terms and URI, and a submission's time and path. */
async function meaningOf(event: TenderEvent, token: Token): Promise<TenderChange | undefined> {
  const set = (fields: Partial<IndexedTender>) => ({ kind: "set", fields }) as const;
  const { eventName, args } = event;

  switch (eventName) {
    case "Transfer": {
      if (args.from !== zeroAddress) return set({ owner: args.to });
      const minted = { block: event.blockNumber, logIndex: event.logIndex, transactionHash: event.transactionHash };
      const [terms, uri] = await Promise.all([
        token.read("tenderTermsOf", [args.tokenId]),
        token.read("taskURI", [args.tokenId]).catch(unlessRevert("")),
      ]);
      return withUri(uri, { owner: args.to, minted, terms });
    }
    case "TaskURIUpdated":
      return withUri(args.taskURI, {});
    case "TaskUpdated":
      return set({ tdHash: args.tdHash, taskHash: args.taskHash, version: args.version });
    case "TaskUpdateAuthorityChanged":
      return set({ updateAuthority: args.newAuthority });
    case "AcceptanceAuthorityChanged":
      return set({ acceptanceAuthority: args.newAuthority });
    case "TenderFunded":
      return { kind: "funded", funder: args.funder, escrow: args.escrowBalance };
    case "TenderCancelled":
      return set({ cancelled: true });
    case "FulfillmentSubmitted": {
      const { tokenId, submissionId: id, fulfiller, resultHash } = args;
      const { submittedAt, machineSettled } = await token.read("submissionOf", [tokenId, id]);
      const submission = {
        tokenId,
        id,
        fulfiller,
        resultHash,
        submittedAt,
        machineSettled,
        status: "Pending",
      } as const;
      return { kind: "submitted", submission, uri: machineSettled ? undefined : bounded(args.resultURI) };
    }
    case "FulfillmentAccepted":
      return { kind: "ruled", id: args.submissionId, status: "Accepted" };
    case "FulfillmentRejected":
      return { kind: "ruled", id: args.submissionId, status: "Rejected" };
    case "EscrowReclaimed":
      return { kind: "reclaimed", amount: args.amount, funder: args.funder };
    case "ResidualReclaimed":
      return { kind: "reclaimed", amount: args.amount };
    case "PayoutCredited":
      return { kind: "credited", account: args.fulfiller, amount: args.amount };
    case "PayoutWithdrawn":
      return { kind: "credited", account: args.account, amount: -args.amount };
    default:
      return undefined;
  }
}

const bounded = (uri: string) => (uri.length > MAX_URI_LENGTH ? "" : uri);

async function withUri(given: string, fields: Partial<IndexedTender>): Promise<TenderChange> {
  const uri = bounded(given);
  const found = await taskIn(uri);
  const inline = found && {
    skill: found.task.skill.slice(0, MAX_SKILL_NAME),
    digest: found.digest,
    rootHash: found.rootHash,
  };
  return { kind: "set", fields: { ...fields, inline }, uri };
}
