import { emptyTask, task } from "hardhat/config";
import { cellOption, cellTask, rpcOption } from "../cell/options.ts";
import { jsonFlag, optional } from "../options.ts";

export default [
  emptyTask("audit", "Seal, verify and export a cell's record").build(),

  cellTask(["audit", "seal"], "As the guardian, verify the record and sign its head")
    .addPositionalArgument(optional("record", "Another cell's export to witness, instead of this cell's record"))
    .addOption(
      optional(
        "seal",
        "The witness's copy of its seal, which is checked and then replaced (default: beside the cell's file)",
      ),
    )
    .addFlag({ name: "anchor", description: "Also put the seal on chain, at the guardian's cost" })
    .setAction(() => import("./seal-task.ts"))
    .build(),

  task(["audit", "verify"], "Find any change to the record, up to its last seal")
    .addPositionalArgument(optional("record", "An export, which needs no cell and no chain"))
    .addOption(optional("seal", "A seal that the witness kept (default, for a cell: the one beside its store)"))
    .addOption(optional("witness", "The address whose seal the record must have"))
    .addOption(cellOption)
    .addOption(rpcOption)
    .addFlag({ name: "offline", description: "Do not read the anchors from the chain" })
    .addFlag(jsonFlag)
    .setAction(() => import("./verify-task.ts"))
    .build(),

  task(["audit", "export"], "Write the record to a file that anyone can verify")
    .addPositionalArgument({ name: "record", description: "The file to make, such as record.jsonl" })
    .addOption(cellOption)
    .addFlag(jsonFlag)
    .setAction(() => import("./export-task.ts"))
    .build(),
];
