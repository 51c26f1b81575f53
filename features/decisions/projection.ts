import { type Hex, type Log, parseEventLogs } from "viem";
import type { DecisionsContracts } from "../../core/standards/decisions/contracts.ts";
import { Acceptance, EnactmentStatus } from "../../core/standards/decisions/enums.ts";
import { readIssue } from "../../core/standards/decisions/issues.ts";
import { readPolicy } from "../../core/standards/decisions/policy.ts";
import { encode } from "../../core/store/encoding.ts";
import type { Database } from "../../core/store/schema.ts";
import type { World } from "../../core/world/world.ts";
import type { Change, Projection } from "../../node/follower/projection.ts";
import { findIssue } from "./queries.ts";
import { type Ballot, type Body, decisionsOf, type IndexedIssue, type Standing } from "./tables.ts";

/** What one block did to an issue. Only its filing has `bodies`. */
type IssueChange = { standing: Standing; ballots: Ballot[]; isEnacted: boolean; bodies?: Body[] };

const eventsIn = (logs: Log[], { decisions }: World) =>
  parseEventLogs({
    abi: decisions.registry.abi,
    eventName: [
      ...(["IssueFiled", "IssueAdmitted", "IssueWithdrawn", "BallotCast", "BodyResultSubmitted"] as const),
      ...(["RoundSettled", "Appealed", "Finalized", "EnactmentRecorded"] as const),
    ],
    logs,
  });

export const issueProjection: Projection<IssueChange> = {
  name: "issues",
  contracts: ({ addresses, decisions }) => (addresses["8436/ACDFRegistry"] ? [decisions.registry.address] : []),

  async changesOf(logs, world, stateFor) {
    const { registry, policies } = world.decisions;
    const changes: Change<IssueChange>[] = [];
    for (const [block, inBlock] of Map.groupBy(eventsIn(logs, world), (event) => event.blockNumber)) {
      const then = { registry: registry.at(stateFor(block)), policies: policies.at(stateFor(block)) };
      for (const [subject, events] of Map.groupBy(inBlock, ({ args }) => args.issueId)) {
        changes.push({ subject, block, detail: await changeOf(then, subject, events) });
      }
    }
    return changes;
  },

  async apply(db, changes) {
    for (const { subject, block, detail } of changes) await update(db, subject as Hex, block, detail);
  },

  async forget(db, issueId) {
    for (const table of ["issues", "issue_voters"] as const) {
      await decisionsOf(db)
        .deleteFrom(table)
        .where("issue_id", "=", issueId as Hex)
        .execute();
    }
  },
};

/** No event says when a round has its result, so the registry is asked. */
async function changeOf(decisions: DecisionsContracts, id: Hex, events: ReturnType<typeof eventsIn>) {
  const { state, outcome, consumer, subject, obligationId, round, policyId } = await readIssue(decisions, id);
  const standing = { state, outcome, consumer, target: subject.target, subjectId: subject.id, obligationId, round };
  const change: IssueChange = { standing, ballots: [], isEnacted: false };

  for (const { eventName, args } of events) {
    if (eventName === "IssueFiled") change.bodies = await bodiesOf(decisions, policyId);
    if (eventName === "EnactmentRecorded") change.isEnacted ||= args.status === EnactmentStatus.Enacted;
    if (eventName === "BallotCast") {
      change.ballots.push({ round: args.round, body: args.body, voter: args.voter, approve: args.approve });
    }
  }
  return change;
}

async function bodiesOf(decisions: DecisionsContracts, policyId: Hex): Promise<Body[]> {
  const { bodies = [] } = (await readPolicy(decisions, policyId)) ?? {};
  return bodies.flatMap(({ acceptance, members, k, window }, index) =>
    acceptance === Acceptance.ON_CHAIN_TALLY ? { index, members, k, window } : [],
  );
}

async function update(db: Database, issueId: Hex, block: bigint, change: IssueChange): Promise<void> {
  const known = await findIssue({ db }, issueId);
  const issue: IndexedIssue = {
    ...change.standing,
    issueId,
    bodies: change.bodies ?? known?.bodies ?? [],
    ballots: [...(known?.ballots ?? []), ...change.ballots],
    isEnacted: change.isEnacted || known?.isEnacted === true,
  };

  const { state, outcome, consumer, obligationId, round, isEnacted } = issue;
  const row = {
    ...{ consumer, obligation_id: obligationId, detail: encode(issue) },
    is_live: state === "Withdrawn" || outcome === "NoDecision" || isEnacted ? 0 : 1,
    open_until: state === "Deciding" ? Math.min(Number(round?.deadline), Number.MAX_SAFE_INTEGER) : 0,
  };
  await decisionsOf(db)
    .insertInto("issues")
    .values({ ...row, issue_id: issueId, filed_block: Number(block) })
    .onConflict((conflict) => conflict.column("issue_id").doUpdateSet(row))
    .execute();

  for (const account of new Set(change.bodies?.flatMap(({ members }) => members))) {
    await decisionsOf(db).insertInto("issue_voters").values({ issue_id: issueId, account, has_voted: 0 }).execute();
  }
  for (const { voter: account } of change.ballots) {
    await decisionsOf(db)
      .updateTable("issue_voters")
      .set({ has_voted: 1 })
      .where((each) => each.and({ issue_id: issueId, account }))
      .execute();
  }
}
