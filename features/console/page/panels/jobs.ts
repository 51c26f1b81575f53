import type { operationList } from "../../../records/listings.ts";
import { el } from "../dom.ts";
import { amount, moment, shortened } from "../format.ts";
import { call, type Output } from "../node.ts";
import { panel } from "../panel.ts";
import { aside, button, card, code, facts, folded, json, pill, sheet, type Tone, table } from "../parts.ts";

type Job = Output<typeof operationList>["jobs"][number];

const TONES: Record<string, Tone> = { done: "good", accepted: "warn", running: "warn", failed: "bad", rejected: "bad" };

function show({ id, kind, status, caller, createdAt, error, operations, result }: Job): void {
  sheet(`A job of ${kind}`, [
    facts({
      Job: code(id),
      Status: pill(status, TONES[status]),
      Caller: caller,
      Began: moment(createdAt),
      Error: error,
    }),
    table(
      {
        Transaction: ({ txHash, error }) => [txHash ? code(txHash) : "Not signed yet", error && aside(error)],
        Status: ({ status }) => pill(status),
        Gas: ({ gasCostWei }) => amount(gasCostWei),
      },
      operations,
      "It has sent no transaction.",
    ),
    result !== null && folded("Its result", json(result)),
  ]);
}

export default panel({
  id: "jobs",
  title: "Jobs",
  load: () => call<Output<typeof operationList>>("operation_list"),

  render: ({ jobs }) =>
    card(
      "The latest",
      table(
        {
          Status: ({ status }) => pill(status, TONES[status]),
          Act: ({ kind, error }) => [kind, error && aside(error)],
          Caller: ({ caller }) => shortened(caller),
          Began: ({ createdAt }) => el("time", {}, moment(createdAt)),
          "": (job) => button("Details", () => show(job), { kind: "link", key: job.id }),
        },
        jobs,
        "The cell has done nothing yet. Each act that the gates allow becomes a job here.",
      ),
    ),
});
