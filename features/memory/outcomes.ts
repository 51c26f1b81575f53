import { type Address, type Hex, type Log, parseEventLogs } from "viem";
import type { Basis } from "../../core/claims.ts";
import type { Database } from "../../core/store/schema.ts";
import type { World } from "../../core/world/world.ts";
import type { Change, Projection } from "../../node/follower/projection.ts";
import { findSubmission, findTender } from "../market/queries.ts";
import { caseProjection, findCase } from "../services/disputes/cases.ts";
import { memoryOf } from "./tables.ts";

/** A typed claim about `subject`. Its text is ours alone: no stranger's words enter it. */
export type Outcome = { subject: Address; axis: string; value: string; basis: Basis; confidence: number; text: string };

type Happening =
  | { kind: "submitted" | "paid" | "silent" | "rejected"; tokenId: bigint; submissionId: bigint }
  | { kind: "ruled"; caseId: Hex };

/** `witness` is the account that had it happen to it. `about` tells it from the witness's other outcomes. */
type Lesson = { witness: Address; about: string; outcome: Outcome };

const SEEN = { basis: "observed", confidence: 1 } as const;

const PAYMENTS = {
  paid: ["prompt", "was paid"],
  silent: ["late", "got no ruling in time, and was paid only when it was claimed"],
  rejected: ["refused", "was rejected"],
} as const;

async function ofSubmission(db: Database, happening: Extract<Happening, { tokenId: bigint }>): Promise<Lesson[]> {
  const { kind, tokenId, submissionId } = happening;
  const tender = await findTender({ db }, tokenId);
  const submission = await findSubmission({ db }, tokenId, submissionId);
  if (tender === undefined || submission === undefined) return [];

  const { fulfiller, judge, machineSettled } = submission;
  const about = `tender:${tokenId}:${submissionId}:${kind}`;
  const toWorker = (outcome: Omit<Outcome, "axis">) => ({
    witness: fulfiller,
    about,
    outcome: { axis: "payment", ...outcome },
  });
  if (kind === "submitted") {
    const text = `Tender ${tokenId} promises to rule on work, and pay for it, within ${tender.terms.judgmentWindow} s.`;
    const promise = { subject: tender.owner, value: "prompt", basis: "speculative", confidence: 0.6, text } as const;
    return machineSettled ? [] : [toWorker(promise)];
  }

  const [value, fate] = PAYMENTS[kind];
  const text = `Our submission ${submissionId} to tender ${tokenId} ${fate}.`;
  if (machineSettled) return [toWorker({ subject: tender.owner, value, ...SEEN, text })];

  const lessons = [toWorker({ subject: judge, value, ...SEEN, text })];
  if (judge !== tender.owner) {
    // Anyone can be made a tender's owner, so what its judge does is less sure to be theirs.
    const byJudge = `${text} Its judge was ${judge}.`;
    lessons.push(toWorker({ subject: tender.owner, value, basis: "derived", confidence: 0.7, text: byJudge }));
  }
  if (kind === "silent") return lessons;

  const ruling = kind === "paid" ? "accepted" : "rejected";
  const delivery = {
    axis: "delivery",
    value: ruling,
    text: `We ${ruling} submission ${submissionId} to tender ${tokenId}.`,
  };
  return [...lessons, { witness: judge, about, outcome: { subject: fulfiller, ...delivery, ...SEEN } }];
}

async function ofCase(db: Database, caseId: Hex): Promise<Lesson[]> {
  const found = await findCase(db, caseId);
  if (found?.result !== "Sustained" && found?.result !== "NotSustained") return [];

  const { claimant, respondent, result, callId } = found;
  const [winner, loser] = result === "Sustained" ? [claimant, respondent] : [respondent, claimant];
  const lesson = (witness: Address, subject: Address, value: string) => ({
    witness,
    about: `case:${caseId}`,
    outcome: {
      subject,
      axis: "disputes",
      value,
      ...SEEN,
      text: `It ${value} its dispute with us over call ${callId}.`,
    },
  });
  return [lesson(winner, loser, "lost"), lesson(loser, winner, "won")];
}

function happeningsIn(logs: Log[], { tenders: { token } }: World): Change<Happening>[] {
  const nameOf = ({ tokenId, submissionId }: Record<"tokenId" | "submissionId", bigint>) =>
    `${tokenId}:${submissionId}`;
  const unjudged = new Set(token.events("FulfillmentClaimedUnjudged", { logs }).map(nameOf));
  const KINDS = {
    FulfillmentSubmitted: "submitted",
    FulfillmentAccepted: "paid",
    FulfillmentRejected: "rejected",
  } as const;

  const eventName = Object.keys(KINDS) as (keyof typeof KINDS)[];
  return parseEventLogs({ abi: token.abi, eventName, logs }).map(({ eventName, args, blockNumber: block }) => {
    const { tokenId, submissionId } = args;
    const kind = KINDS[eventName] === "paid" && unjudged.has(nameOf(args)) ? "silent" : KINDS[eventName];
    return { subject: `tender:${tokenId}`, block, detail: { kind, tokenId, submissionId } };
  });
}

const rulingsIn = (logs: Log[], world: World): Change<Happening>[] =>
  caseProjection.contracts(world).length === 0
    ? []
    : parseEventLogs({ abi: world.disputes.registry.abi, eventName: "CaseFinalized", logs }).map(
        ({ args: { caseId }, blockNumber: block }) => ({
          subject: `case:${caseId}`,
          block,
          detail: { kind: "ruled", caseId },
        }),
      );

async function lastSerial(db: Database): Promise<number> {
  const highest = memoryOf(db)
    .selectFrom("outcomes")
    .select(({ fn }) => fn.max("serial").as("serial"));
  return (await highest.executeTakeFirst())?.serial ?? 0;
}

/** What the parties to a tender or a dispute have learned of each other. It reads their index, so it comes after. */
export const outcomeProjection: Projection<Happening> = {
  name: "outcomes",
  contracts: (world) => [world.tenders.token.address, ...caseProjection.contracts(world)],
  changesOf: async (logs, world) => [...happeningsIn(logs, world), ...rulingsIn(logs, world)],

  async apply(db, changes) {
    let serial = changes.length > 0 ? await lastSerial(db) : 0;
    for (const { subject, detail } of changes) {
      const lessons = await (detail.kind === "ruled" ? ofCase(db, detail.caseId) : ofSubmission(db, detail));
      for (const { witness, about, outcome } of lessons.filter((it) => it.witness !== it.outcome.subject)) {
        const row = { subject, witness, serial: ++serial, is_live: 1, detail: JSON.stringify(outcome) };
        await memoryOf(db)
          .insertInto("outcomes")
          .values({ name: [about, witness, outcome.value, outcome.subject].join("/"), ...row })
          .onConflict((conflict) => conflict.column("name").doUpdateSet(row))
          .execute();
      }
    }
  },

  async forget(db, subject) {
    let serial = await lastSerial(db);
    const rows = memoryOf(db).selectFrom("outcomes").select("name").where("subject", "=", subject).orderBy("serial");
    for (const { name } of await rows.execute()) {
      await memoryOf(db)
        .updateTable("outcomes")
        .set({ is_live: 0, serial: ++serial })
        .where("name", "=", name)
        .execute();
    }
  },
};
