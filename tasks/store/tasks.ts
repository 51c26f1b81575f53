import { emptyTask, task } from "hardhat/config";
import { cellOption } from "../cell/options.ts";
import { jsonFlag } from "../options.ts";

const storeTask = (name: string, description: string) =>
  task(["store", name], description).addOption(cellOption).addFlag(jsonFlag);

export default [
  emptyTask("store", "Back up, restore and move what a cell has stored").build(),
  storeTask("backup", "Copy the cell's part of its store to a file, also while its node runs")
    .addPositionalArgument({ name: "backup", description: "The file to make, such as monday.foga" })
    .setAction(() => import("./backup-task.ts"))
    .build(),
  storeTask("restore", "Fill a new store from a backup")
    .addPositionalArgument({ name: "backup", description: "A file that `store backup` wrote" })
    .setAction(() => import("./restore-task.ts"))
    .build(),
  storeTask("migrate", "Move the cell from its SQLite file to PostgreSQL")
    .addPositionalArgument({ name: "database", description: "As postgres://USER@HOST/DATABASE, with PGPASSWORD set" })
    .setAction(() => import("./migrate-task.ts"))
    .build(),
];
