import { emptyTask, task } from "hardhat/config";
import { cellTask } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";

const holdArgument = { name: "holdId", description: "The hold, as in `hold list`" } as const;
const roleOption = optional("role", "Whose key signs: owner or guardian (default: owner)");

const rulingTask = (id: string[], description: string, verdict: "approve" | "veto") =>
  cellTask(id, description)
    .addPositionalArgument(holdArgument)
    .addOption(roleOption)
    .addOption(optional("signature", "A signature made on another machine, by `hold sign` or any wallet"))
    .setAction(async () => ({ default: (await import("./rule-task.ts")).ruling(verdict) }))
    .build();

const asking = (name: string) => async () => ({ default: (await import("./ask-task.ts")).asking(name) });

export default [
  emptyTask("hold", "See the acts that wait for approval, and rule on them").build(),
  cellTask(["hold", "list"], "List the held acts, newest first")
    .addOption(optional("status", "Only those with this status, such as waiting"))
    .setAction(asking("hold_list"))
    .build(),
  cellTask(["hold", "show"], "Show a held act, with its input and the typed data to sign")
    .addPositionalArgument(holdArgument)
    .setAction(asking("hold_status"))
    .build(),
  rulingTask(["hold", "approve"], "Approve a held act, as the owner or the guardian", "approve"),
  rulingTask(["hold", "veto"], "Veto a held act, as the owner or the guardian", "veto"),
  task(["hold", "sign"], "Sign a ruling away from the node, offline, and print the command that hands it in")
    .addPositionalArgument({ name: "file", description: "What `hold show --json` printed" })
    .addOption(optional("wallet", "The folder of the wallet that has the key"))
    .addOption(roleOption)
    .addFlag({ name: "veto", description: "Sign a veto, and not an approval" })
    .addFlag(jsonFlag)
    .setAction(() => import("./sign-task.ts"))
    .build(),

  emptyTask("lease", "See, grant and revoke leases. `cell lease_request` asks for one").build(),
  cellTask(["lease", "list"], "List the leases").setAction(asking("lease_list")).build(),
  rulingTask(["lease", "grant"], "Grant a requested lease, as the owner or the guardian", "approve"),
  cellTask(["lease", "revoke"], "End a lease at once")
    .addPositionalArgument({ name: "leaseId", description: "The lease, as in `lease list`" })
    .setAction(asking("lease_revoke"))
    .build(),
];
