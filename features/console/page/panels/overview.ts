import { el } from "../dom.ts";
import { amount, counted, messageOf, moment } from "../format.ts";
import { type Need, type Panel, panel } from "../panel.ts";
import { aside, button, card, code, empty, facts, figures, pill, table } from "../parts.ts";
import { type Earnings, isStopped, readEarnings, readStatus, type Status } from "../reads.ts";

const URGENCY = ["bad", "warn", "quiet"];

type Listed = Need & { panelId?: string };

function needsOf(status: Status): Need[] {
  const { safety, liveness, balances } = status;
  const [life] = liveness;
  const needs: (Need | false | undefined)[] = [
    isStopped(status) && {
      tone: "bad",
      title: "The cell is stopped",
      detail: "It takes no new work until its guardian resumes it.",
    },
    !isStopped(status) &&
      safety.verdict !== "Satisfied" && {
        tone: "bad",
        title: "The cell cannot act",
        detail: `Its safety check says: ${safety.reasons.join(", ")}.`,
      },
    life?.state !== "ACTIVE" && {
      tone: "bad",
      title: `The cell is ${life?.state.toLowerCase()}`,
      detail: "It can commit to no work unless it is active. A node that runs its watchers keeps it so.",
    },
    balances.guardianWei === "0" && {
      tone: "warn",
      title: "The guardian has no gas",
      detail: `It could not send a stop. Send a little ether to ${status.roles.guardian}.`,
    },
    balances.operatorWei === "0" && {
      tone: "warn",
      title: "The operator has no gas",
      detail: `The cell can send nothing. Send a little ether to ${status.roles.operator}.`,
    },
  ];
  return needs.filter((need) => typeof need === "object");
}

/** A panel that fails says so here, since its silence would pass for good news. */
async function listedBy({ id, title, needs }: Panel): Promise<Listed[]> {
  const unread = (error: unknown): Need[] => [
    { tone: "warn", title: `${title} cannot be read`, detail: messageOf(error) },
  ];
  return (await needs?.().catch(unread))?.map((need) => ({ ...need, panelId: id })) ?? [];
}

const needItem = ({ title, detail, tone, action, panelId }: Listed) =>
  el(
    "li",
    { class: tone },
    el("div", {}, el("strong", {}, title), aside(detail)),
    action
      ? button(action.label, action.run, { kind: "primary", key: action.key })
      : panelId && el("a", { href: `#${panelId}`, "data-key": title, "aria-label": `See: ${title}` }, "See"),
  );

function gauge(label: string, used: bigint, limit: bigint, shown: string) {
  const value = limit === 0n ? 0 : Number((100n * used) / limit);
  const meter = el("meter", { value, max: 100, high: 80, optimum: 0, "aria-label": label });
  return el("div", { class: "gauge" }, el("span", {}, label), aside(shown), meter);
}

function budgetCard({ budget: { value, fees, model, resources } }: Status) {
  const money = (label: string, { spentWei, reservedWei, limitWei }: typeof fees) => {
    const used = BigInt(spentWei) + BigInt(reservedWei);
    return gauge(label, used, BigInt(limitWei), `${amount(used)} of ${amount(limitWei)}`);
  };
  const count = (label: string, used: number, limit: number) =>
    gauge(label, BigInt(used), BigInt(limit), `${used} of ${limit}`);
  return card(
    "Budget",
    money("Paid in 24 hours", value),
    money("Gas in 24 hours", fees),
    count("Model calls today", model.calls, model.callLimit),
    count("Tenders under way", resources.commitments, resources.maxCommitments),
  );
}

const identityCard = ({ account, agentId, roles, liveness: [life] }: Status) =>
  card(
    "Identity",
    facts({
      Account: code(account),
      Owner: code(roles.owner),
      Guardian: code(roles.guardian),
      Operator: code(roles.operator),
      Agent: agentId && `No. ${agentId}`,
      "Last seen": life && moment(Number(life.lastSeen) * 1000),
    }),
  );

const balanceFigures = ({ balances, openJobs }: Status, earnings: Earnings) =>
  figures(
    ...earnings.balances.map(({ held, owed, ...unit }): Parameters<typeof figures>[0] => [
      `${unit.name} held`,
      amount(held, unit),
      owed === "0" ? undefined : `and ${amount(owed, unit)} to collect`,
    ]),
    ["Operator's gas", amount(balances.operatorWei)],
    ["Guardian's gas", amount(balances.guardianWei)],
    ["Under way", counted(openJobs.length, "job")],
  );

const skillsCard = ({ skills }: Status) =>
  card(
    "Skills",
    table(
      {
        Name: ({ name }) => name,
        Token: ({ tokenId }) => String(tokenId),
        State: ({ offered }) => (offered ? pill("Offered", "good") : pill("Not offered")),
      },
      skills,
      ["The cell has no skill to sell yet. ", code("foga cell skill_mint"), " gives it one."],
    ),
  );

/** What needs a person, gathered from every panel, above the state of the cell. */
export const overviewOf = (panels: readonly Panel[]) =>
  panel({
    id: "overview",
    title: "Overview",
    needs: async () => needsOf(await readStatus()),

    async load() {
      const [status, earnings, ...others] = await Promise.all([readStatus(), readEarnings(), ...panels.map(listedBy)]);
      const needs: Listed[] = [...needsOf(status), ...others.flat()];
      return { status, earnings, needs: needs.sort((a, b) => URGENCY.indexOf(a.tone) - URGENCY.indexOf(b.tone)) };
    },

    render: ({ status, earnings, needs }) => [
      card(
        "Needs you",
        needs.length > 0 ? el("ul", { class: "needs" }, needs.map(needItem)) : empty("Nothing needs you now."),
      ),
      balanceFigures(status, earnings),
      el("div", { class: "pair" }, budgetCard(status), identityCard(status)),
      skillsCard(status),
    ],
  });
