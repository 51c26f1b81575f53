import type { Expression, Kysely } from "kysely";
import { type Address, type Hex, type Log, parseEventLogs } from "viem";
import { FogaError } from "../../../core/errors.ts";
import type { NameIn } from "../../../core/formats/enumeration.ts";
import { readCase } from "../../../core/standards/disputes/cases.ts";
import { ProcedureState, SubstantiveResult } from "../../../core/standards/disputes/enums.ts";
import { detailsOf, encode } from "../../../core/store/encoding.ts";
import type { Database } from "../../../core/store/schema.ts";
import type { World } from "../../../core/world/world.ts";
import type { Cell } from "../../../node/cell.ts";
import { hash } from "../../../node/fields.ts";
import type { Change, Projection } from "../../../node/follower/projection.ts";
import { ESCROW } from "../calls.ts";

export type Evidence = { party: Address; hash: Hex; uri: string };

/** A case whose ruling binds the world's escrow. */
export type IndexedCase = {
  caseId: Hex;
  callId: bigint;
  claimant: Address;
  respondent: Address;
  state: NameIn<typeof ProcedureState>;
  result: NameIn<typeof SubstantiveResult>;
  /** The question that decides it: its number, the hash of its statement, and its issue before the council. */
  decisive: number;
  proposition: Hex;
  issueId: Hex | null;
  hasFinding: boolean;
  /** The escrow has acted on the ruling. */
  isEnacted: boolean;
  filedAt: bigint;
  evidenceCloseAt: bigint;
  decisionDeadline: bigint;
  reviewOpenUntil: bigint;
  /** The parties' own. Anyone may submit more. */
  evidence: Evidence[];
};

/** `question` limits a patch to the case whose decisive question that is. */
type Step = { patch?: Partial<IndexedCase>; question?: number; evidence?: Evidence };
type Row = { case_id: Hex; call_id: number; issue_id: Hex | null; is_live: number; detail: string } & Record<
  "claimant" | "respondent",
  Address
>;

const REGISTRY = "8471/ADRFDisputeRegistry";
const MAX_URI_LENGTH = 4096;
export const MAX_EVIDENCE_OF_A_PARTY = 8;

const tableOf = (db: Database) => db.withTables<{ service_cases: Row }>();

export async function createCaseTable({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("service_cases")
    .addColumn("case_id", "text", (column) => column.primaryKey())
    .addColumn("call_id", "bigint")
    .addColumn("issue_id", "text")
    .addColumn("claimant", "text")
    .addColumn("respondent", "text")
    .addColumn("is_live", "integer")
    .addColumn("detail", "text")
    .execute();
  for (const column of ["call_id", "issue_id", "claimant", "respondent"]) {
    await schema.createIndex(`service_cases_by_${column}`).on("service_cases").columns([column, "is_live"]).execute();
  }
}

const eventsIn = (logs: Log[], { disputes }: World) =>
  parseEventLogs({
    abi: disputes.registry.abi,
    eventName: [
      "CaseAdmitted",
      "EvidenceSubmitted",
      "JudgmentOpened",
      "FindingRecorded",
      "RoundDecided",
      "CaseFinalized",
      "EnactmentReported",
    ],
    logs,
  });

async function admitted({ disputes }: World, caseId: Hex, block: bigint): Promise<Step | undefined> {
  const registry = disputes.registry.at(block);
  const found = await readCase({ registry }, caseId);
  if (found.source !== disputes.escrow.address || found.effectClass !== "Binding") return undefined;

  const { claimant, respondent, decisive, filedAt, evidenceCloseAt, decisionDeadline } = found;
  const { proposition } = await registry.read("getSubQuestion", [caseId, decisive]);
  return {
    patch: {
      ...{ caseId, callId: found.object.id, claimant, respondent, decisive, proposition },
      ...{ filedAt, evidenceCloseAt, decisionDeadline, reviewOpenUntil: 0n, evidence: [] },
      ...{ state: "Admitted", result: "None", issueId: null, hasFinding: false, isEnacted: false },
    },
  };
}

async function stepOf(event: ReturnType<typeof eventsIn>[number], world: World, at: bigint): Promise<Step | undefined> {
  const { eventName, args } = event;
  switch (eventName) {
    case "CaseAdmitted":
      return admitted(world, args.caseId, at);
    case "EvidenceSubmitted":
      if (args.uri.length > MAX_URI_LENGTH) return undefined;
      return { evidence: { party: args.party, hash: args.commitment, uri: args.uri } };
    case "JudgmentOpened":
      return { question: args.subQuestion, patch: { issueId: args.handle } };
    case "FindingRecorded":
      return { question: args.subQuestion, patch: { hasFinding: true } };
    case "RoundDecided": {
      const { result, reviewOpenUntil } = args;
      return { patch: { state: "Provisional", result: SubstantiveResult.nameOf(result), reviewOpenUntil } };
    }
    case "CaseFinalized":
      return { patch: { state: ProcedureState.nameOf(args.state), result: SubstantiveResult.nameOf(args.result) } };
    case "EnactmentReported":
      return args.reporter === world.disputes.escrow.address ? { patch: { isEnacted: true } } : undefined;
  }
}

function after(known: IndexedCase | undefined, { patch, question, evidence }: Step): IndexedCase | undefined {
  if (known === undefined) return patch?.caseId ? (patch as IndexedCase) : undefined;
  if (evidence === undefined)
    return (question ?? known.decisive) === known.decisive ? { ...known, ...patch } : undefined;

  const isParty = [known.claimant, known.respondent].includes(evidence.party);
  const hasRoom = evidenceOf(known, evidence.party).length < MAX_EVIDENCE_OF_A_PARTY;
  return isParty && hasRoom ? { ...known, evidence: [...known.evidence, evidence] } : undefined;
}

export const evidenceOf = ({ evidence }: IndexedCase, account: Address) =>
  evidence.filter(({ party }) => party === account);

export const isEnactable = ({ state, result, isEnacted }: IndexedCase) =>
  state === "Final" && result === "Sustained" && !isEnacted;

export const caseProjection: Projection<Step> = {
  name: "service cases",
  contracts: ({ addresses }) => (addresses[ESCROW] && addresses[REGISTRY] ? [addresses[REGISTRY]] : []),

  async changesOf(logs, world, stateFor) {
    const changes: Change<Step>[] = [];
    for (const event of eventsIn(logs, world)) {
      const detail = await stepOf(event, world, stateFor(event.blockNumber));
      if (detail) changes.push({ subject: event.args.caseId, block: event.blockNumber, detail });
    }
    return changes;
  },

  async apply(db, changes) {
    for (const { subject, detail } of changes) {
      const next = after(await findCase(db, subject as Hex), detail);
      if (next === undefined) continue;

      const { caseId, callId, issueId, claimant, respondent, state } = next;
      const isLive = state === "Admitted" || state === "Provisional" || isEnactable(next);
      const row = { issue_id: issueId, is_live: Number(isLive), detail: encode(next) };
      await tableOf(db)
        .insertInto("service_cases")
        .values({ case_id: caseId, call_id: Number(callId), claimant, respondent, ...row })
        .onConflict((conflict) => conflict.column("case_id").doUpdateSet(row))
        .execute();
    }
  },

  async forget(db, subject) {
    await tableOf(db)
      .deleteFrom("service_cases")
      .where("case_id", "=", subject as Hex)
      .execute();
  },
};

const rowsOf = (db: Database) => tableOf(db).selectFrom("service_cases").select("detail");

type Role = "claimant" | "respondent";

export const liveCaseRows = (db: Database, party: Address | Expression<Address>, role: Role) =>
  rowsOf(db).where(role, "=", party).where("is_live", "=", 1);

const casesIn = detailsOf<IndexedCase>;

export const findCase = async (db: Database, id: Hex) => (await casesIn(rowsOf(db).where("case_id", "=", id))).at(0);

export const casesOver = (db: Database, callId: bigint) => casesIn(rowsOf(db).where("call_id", "=", Number(callId)));

/** The cell's cases in one role that are still being heard, or whose refund is still to be made. */
export const liveCasesOf = ({ store, address }: Cell, role: Role) => casesIn(liveCaseRows(store.db, address, role));

export const caseId = hash.describe("The case's id, or that of its issue before the council");

/** A case that a caller names, and the chain's time. */
export async function requireCase({ follower, store }: Cell, id: Hex) {
  const { timestamp: now } = await follower.current();
  const [found] = await casesIn(rowsOf(store.db).where((row) => row.or({ case_id: id, issue_id: id })));
  if (found) return { found, now };
  throw new FogaError(`There is no case ${id} over a service call.`, { next: "service_inspect names a call's cases." });
}
