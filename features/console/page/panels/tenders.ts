import type { tenderInspect, tenderList } from "../../../market/reads.ts";
import { el } from "../dom.ts";
import { amount, moment, shortened } from "../format.ts";
import { call, type Output } from "../node.ts";
import { panel } from "../panel.ts";
import { aside, button, card, choice, code, facts, json, pill, sheet, table } from "../parts.ts";
import { readEarnings, readStatus } from "../reads.ts";

type Tender = Output<typeof tenderList>["tenders"][number];

const FILTERS = { all: "All", open: "Open for work" };

let filter: keyof typeof FILTERS = "all";

function stateOf({ open, cancelled, pending, completions }: Tender) {
  if (pending !== "0") return pill("awaits a ruling", "warn");
  if (open) return pill("open", "good");
  return pill(cancelled ? "cancelled" : completions === "0" ? "closed" : "paid");
}

const deadline = ({ submitBy }: Tender) => (submitBy === "0" ? "None" : moment(Number(submitBy) * 1000));

async function show({ tokenId }: Tender, reward: string): Promise<void> {
  const tender = await call<Output<typeof tenderInspect>>("tender_inspect", { tokenId });
  sheet(`Tender ${tokenId}`, [
    facts({
      State: stateOf(tender),
      Reward: reward,
      From: code(tender.demander),
      "Judged by": code(tender.acceptanceAuthority),
      Deadline: deadline(tender),
    }),
    aside("Its task, in the words of whoever posted it:"),
    json(tender.task ?? tender.taskURI),
    table(
      { "Submitted by": ({ fulfiller }) => code(fulfiller), Status: ({ status }) => pill(status) },
      tender.submissions,
      "Nobody has submitted work.",
    ),
  ]);
}

export default panel({
  id: "tenders",
  title: "Tenders",

  async load() {
    const chosen = filter;
    const [{ tenders }, { balances }, { account }] = await Promise.all([
      call<Output<typeof tenderList>>("tender_list", { includeClosed: chosen === "all" }),
      readEarnings(),
      readStatus(),
    ]);
    const rows = tenders.map((tender) => {
      const unit = balances.find(({ asset }) => asset === tender.asset);
      const reward = amount(tender.rewardWei, unit ?? { name: `units of ${tender.asset}`, decimals: 0 });
      return { ...tender, reward, from: tender.demander === account ? "This cell" : shortened(tender.demander) };
    });
    return { chosen, rows };
  },

  render: ({ chosen, rows }) => [
    choice(FILTERS, chosen, (value) => {
      filter = value;
    }),
    card(
      "The latest in this world",
      table(
        {
          "No.": ({ tokenId }) => String(tokenId),
          State: stateOf,
          Skill: ({ skill }) => skill ?? "Not stated",
          Reward: ({ reward }) => reward,
          From: ({ from }) => from,
          Deadline: (tender) => el("time", {}, deadline(tender)),
          "": (row) => button("Details", () => show(row, row.reward), { kind: "link", key: String(row.tokenId) }),
        },
        rows,
        "There is none. Work that anyone posts in this world shows here.",
      ),
    ),
  ],
});
