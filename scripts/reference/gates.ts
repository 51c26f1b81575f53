import { FEATURES } from "../../features/index.ts";
import { STATUS_AT_GATE } from "../../node/entrances/http/api.ts";
import { code, table } from "./markdown.ts";
import { foundIn, requireExplained } from "./sources.ts";

type Meanings = Record<string, [means: string, next: string]>;

/** In the order in which they are asked. */
const GATES: Meanings = {
  permission: [
    "The caller cannot see the capability or lacks the level, its group is closed, or the signer's key is not loaded",
    "Use another credential or key, or have the owner open the group",
  ],
  input: ["A field is wrong, or the request makes no sense", "Correct it"],
  conflict: ["The job id stands for another request, or another caller's", "Give a new `jobId`"],
  scan: ["A call or a command is [catastrophic](governance.md#four-layers)", "Nothing overrides it"],
  band: [
    "The model that proposed it is unknown or has lately erred, and the act does more than earn",
    "Name the model in `runtime.model`, or wait an hour",
  ],
  lease: ["It is not within a live [lease](governance.md#leases)", "Ask for one with `lease_request`"],
  restore: [
    "The store was [restored](backups.md#restoring), and the act is not due. Later, a payment that may repeat a forgotten one is held",
    "Have the owner approve `restore_confirm`",
  ],
  safety: [
    "The safety binding is not Satisfied and does not allow this de-risking or, for a commitment, the anchor is not ACTIVE",
    "Have the guardian resume the cell, or send a heartbeat",
  ],
  skill: [
    "The cell neither holds and offers the task's very package nor [can stand in for it](worlds.md#trading-with-the-originals-cells), or its folder differs from the token",
    "Mint, offer or update the skill",
  ],
  policy: [
    "The tender or the agent does not meet the cell's [policy](gates.md#which-tenders-it-takes)",
    "Leave it, or change the policy",
  ],
  verifier: [
    "The tender's authority is not in `policy.tenders.acceptance`; its hashlock is not committed to the task's answer, or no stored run has that answer; or its judge is [beyond the cell's risk](hiring.md#working-for-a-judge)",
    "Leave it, run the skill first, or trust the judge",
  ],
  shares: [
    "What a lead would [promise other members](swarms.md#what-a-lead-can-do) is over the cell's limits",
    "Wait, or raise the budget",
  ],
  profit: ["A [service call's](services.md) price does not cover its fees", "Wait for cheaper gas, or raise the price"],
  budget: [
    "A [book](gates.md#the-four-books) has no room, the cell lacks what it would pay, or a model would spend",
    "Wait, fund the cell, or raise the budget",
  ],
  checks: [
    "The checks of a [coding tender](coding-tenders.md#buying) cannot run or pass already, or nothing is protected",
    "Correct the task",
  ],
  wallet: ["The first transaction fails in a dry run from its real signer", "Remove the cause that the reason names"],
  judge: ["The [outside judge](governance.md#the-outside-judge) voided it, or stayed silent", "Ask whoever runs it"],
};

/** They refuse nothing. What they object to is `held`. */
const HOLDING = ["witness", "size"];

const OTHER_ANSWERS: Meanings = {
  held: ["It [waits for an approval](governance.md#holds)", "Ask `hold_status`"],
  hold: ["Its hold was vetoed or has expired, or an approval is not valid", "Give a new `jobId` to ask again"],
  unavailable: ["The endpoint or the database failed, and nothing was decided", "Repeat the request"],
  pending: ["The job is accepted, and its outcome is not known yet", "Repeat the request, or ask `job_status`"],
  execution: ["The chain or the skill failed after the gates allowed it", "Remove the cause, and give a new `jobId`"],
};

const NAMED = /(?:Refusal\(\s*|ok: false,\s+gate: )"(?<name>\w+)"/g;
const BUILT_IN = /name: "(?<name>\w+)",\s+(?:async )?(?:check|admit)\b/g;

function tableOf(meanings: Meanings): string {
  const rows = Object.entries(meanings).map(([gate, told]) => [
    code(gate),
    String(STATUS_AT_GATE[gate] ?? 200),
    ...told,
  ]);
  return table(["`gate`", "HTTP", "Means", "What to do"], rows);
}

export function gatesSection(): string[] {
  const found = [
    ...FEATURES.flatMap(({ gates = [] }) => gates),
    ...foundIn(["node"], BUILT_IN),
    ...foundIn(["features", "node/catalog", "node/governance"], NAMED),
  ];
  const explained = [...Object.keys({ ...GATES, ...OTHER_ANSWERS }), ...HOLDING];
  requireExplained(
    "gates",
    found.map(({ name }) => name),
    explained,
  );

  return [
    "## Gates",
    "A refusal is `{ok: false, gate, reason, decisionId}` at every entrance, and names the first [gate](gates.md) that\nobjected. With `passing: true`, the same request is worth repeating later.",
    tableOf(GATES),
    `The gates ${HOLDING.map(code).join(" and ")} refuse nothing: they hold what needs a person, or is large for the cell. More answers\ntake a gate's place:`,
    tableOf(OTHER_ANSWERS),
  ];
}
