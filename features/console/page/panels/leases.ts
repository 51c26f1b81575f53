import type { leaseList } from "../../../governance/leases.ts";
import { el } from "../dom.ts";
import { counted, moment, shortened } from "../format.ts";
import { act, call, type Output } from "../node.ts";
import { panel } from "../panel.ts";
import { aside, button, card, code, facts, pill, sheet, table, tell } from "../parts.ts";
import { isForLease, needOf, waitingHolds, waitingTable } from "./holds.ts";

type Lease = Output<typeof leaseList>["leases"][number];

const readRequests = async () => (await waitingHolds()).filter(isForLease);

/** Null stands for no limit. */
const among = (names: string[] | null, any: string) => (names === null ? any : names.join(", ") || "None");

function show(lease: Lease): void {
  const { leaseId, holder, status, used, calls, expiresAt, grantedBy } = lease;
  const body = [
    facts({
      Holder: code(holder),
      Capabilities: among(lease.capabilities, "All"),
      Contracts: among(lease.contracts, "Any"),
      Hosts: among(lease.hosts, "Any"),
      Folders: lease.folders.join(", "),
      Programs: lease.commands.join(", "),
      Tools: lease.tools.join(", "),
      "May spend": among(lease.spend, "Within the budget. A large payment is held."),
      Spent: used?.spend.join(", "),
      Calls: used && `${used.calls} of ${calls ?? "any number"}`,
      Witness: lease.witness,
      Until: expiresAt && moment(expiresAt),
      "Granted by": grantedBy && code(grantedBy),
    }),
    status === "live" && aside("Revoking holds at once and for good: what the lease covered then needs a new grant."),
  ];

  sheet(`The lease ${shortened(leaseId)}`, body, (close) => {
    async function revoke() {
      await act("lease_revoke", { leaseId });
      close();
      tell(`The lease of ${holder} is revoked.`);
    }
    return status === "live" && button("Revoke", revoke, { kind: "danger" });
  });
}

const HOLDER = {
  Holder: ({ holder }: Lease) => shortened(holder),
  Status: ({ status }: Lease) => pill(status, status === "live" ? "good" : "quiet"),
};
const DETAILS = { "": (lease: Lease) => button("Details", () => show(lease), { kind: "link", key: lease.leaseId }) };

export default panel({
  id: "leases",
  title: "Leases",
  needs: async () => (await readRequests()).map(needOf),

  async load() {
    const [requests, { leases }] = await Promise.all([readRequests(), call<Output<typeof leaseList>>("lease_list")]);
    return { requests, leases };
  },

  render: ({ requests, leases }) => [
    card("Requests", waitingTable(requests, "Nobody is asking for a lease.")),
    card(
      "Granted",
      table<Lease>(
        {
          ...HOLDER,
          "May use": ({ capabilities }) => among(capabilities, "Every capability"),
          Used: ({ used }) => used && [counted(used.calls, "call"), ...used.spend].join(", "),
          Until: ({ expiresAt }) => expiresAt && el("time", {}, moment(expiresAt)),
          ...DETAILS,
        },
        leases.filter(({ grantedBy }) => grantedBy !== null),
        "None is granted, so everyone acts under a default lease.",
      ),
    ),
    card(
      "Defaults",
      table(
        { ...HOLDER, ...DETAILS },
        leases.filter(({ grantedBy }) => grantedBy === null),
        "There is none.",
      ),
    ),
  ],
});
