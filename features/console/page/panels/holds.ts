import type { rulingOn } from "../../../../node/governance/consent.ts";
import type { holdList, holdStatus } from "../../../governance/holds.ts";
import { el } from "../dom.ts";
import { moment } from "../format.ts";
import { act, call, type Output } from "../node.ts";
import { type Need, panel } from "../panel.ts";
import { aside, button, card, code, facts, folded, json, pill, sheet, type Tone, table, tell } from "../parts.ts";
import { readStatus } from "../reads.ts";
import { hasWallet, signTyped } from "../wallet.ts";

type Hold = Output<typeof holdList>["holds"][number];
type Rulings = Record<"approve" | "veto", ReturnType<typeof rulingOn>>;

const TONES: Partial<Record<Hold["status"], Tone>> = {
  waiting: "warn",
  approved: "warn",
  released: "good",
  refused: "bad",
};

const listHolds = async (input: object) => (await call<Output<typeof holdList>>("hold_list", input)).holds;

/** Oldest first, so that a new one moves no button from under a finger. */
export const waitingHolds = async () => (await listHolds({ status: "waiting", limit: 500 })).reverse();

export const isForLease = ({ capability }: Hold) => capability === "lease_request";

/** Shows a hold from the very typed data that the wallet is then given. */
async function review(holdId: string): Promise<void> {
  const [hold, { roles }] = await Promise.all([
    call<Output<typeof holdStatus>>("hold_status", { holdId }),
    readStatus(),
  ]);
  if (hold === null) throw new Error(`There is no hold ${holdId}.`);

  const rulings = hold.toSign as Rulings;
  const { domain, message } = rulings.approve;
  const signers = { chainId: domain.chainId, roles: { owner: roles.owner, guardian: roles.guardian } };
  const canApprove = hold.status === "waiting";
  const canVeto = canApprove || hold.status === "approved";

  const body = [
    el("p", { class: "lead" }, message.summary),
    facts({
      "Held because": hold.reasons.join(" "),
      Status: !canApprove && pill(hold.status, TONES[hold.status]),
      "Signed by": hold.signer && code(hold.signer),
      Refusal: hold.refusal,
      Expires: [moment(message.expires), " ", code(message.expires)],
      Hold: code(message.hold),
      Request: code(message.request),
      Cell: [code(domain.verifyingContract), ` on chain ${domain.chainId}`],
    }),
    folded("What was asked", json(hold.input)),
    folded("Its simulated result", json(hold.preview)),
    canApprove &&
      (hasWallet()
        ? aside("Your wallet will show these same words. If it shows others, do not sign.")
        : aside(
            "This browser has no wallet. Run ",
            code(`foga hold approve ${holdId}`),
            " or ",
            code(`foga hold veto ${holdId}`),
            ".",
          )),
  ];

  sheet(isForLease(hold) ? "A request for a lease" : "A held act", body, (close) => {
    const rule = (verdict: keyof Rulings) => async () => {
      const signature = await signTyped(signers, rulings[verdict]);
      const { status, outcome = "It will never run." } = await act<{ status: Hold["status"]; outcome?: string }>(
        `hold_${verdict}`,
        { holdId, signature },
      );
      close();
      tell(`The hold ${holdId} is ${status}. ${outcome}`, status === "refused" ? "bad" : "quiet");
    };
    return (
      hasWallet() && [
        canVeto && button("Veto", rule("veto"), { kind: "danger" }),
        canApprove && button(isForLease(hold) ? "Grant" : "Approve", rule("approve"), { kind: "primary" }),
      ]
    );
  });
}

export const needOf = (hold: Hold): Need => ({
  tone: "warn",
  title: `${isForLease(hold) ? "Grant or veto a lease" : "Approve or veto an act"} by ${moment(hold.expiresAt)}`,
  detail: hold.summary,
  action: { label: "Review", key: hold.holdId, run: () => review(hold.holdId) },
});

export const waitingTable = (holds: Hold[], ifEmpty: string) =>
  table(
    {
      Request: ({ summary, reasons }) => [summary, aside(reasons.join(" "))],
      Expires: ({ expiresAt }) => el("time", {}, moment(expiresAt)),
      "": ({ holdId }) => button("Review", () => review(holdId), { kind: "primary", key: holdId }),
    },
    holds,
    ifEmpty,
  );

export default panel({
  id: "holds",
  title: "Holds",
  needs: async () => (await waitingHolds()).filter((hold) => !isForLease(hold)).map(needOf),

  async load() {
    const [waiting, latest] = await Promise.all([waitingHolds(), listHolds({})]);
    return { waiting, past: latest.filter(({ status }) => status !== "waiting") };
  },

  render: ({ waiting, past }) => [
    card(
      "Waiting for you",
      waitingTable(waiting, "Nothing waits. A large or unusual act stops here until you rule on it."),
    ),
    card(
      "Earlier",
      table(
        {
          Status: ({ status }) => pill(status, TONES[status]),
          Request: ({ summary, refusal }) => [summary, refusal && aside(refusal)],
          Asked: ({ createdAt }) => el("time", {}, moment(createdAt)),
          "": ({ holdId }) => button("Details", () => review(holdId), { kind: "link", key: holdId }),
        },
        past,
        "No hold has ended yet.",
      ),
    ),
  ],
});
