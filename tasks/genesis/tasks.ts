import { task } from "hardhat/config";
import { ArgumentType } from "hardhat/types/arguments";
import { jsonFlag, optional } from "../options.ts";
import { onFreshBundle } from "../world/fresh-bundle.ts";

const store = optional("store", "The store's file, or a PostgreSQL URL (default: .foga/<network>/genesis.sqlite)");

const world = optional("world", "The world's address book (default: deployments/<network>.json)");
const until = { name: "until", description: "The last step to play, T0 to T9", defaultValue: "T9" } as const;

export default [
  task("genesis", "Take a world through its story, T0 to T9, and check each step")
    .addOption(until)
    .addOption(store)
    .addOption(world)
    .addOption(optional("out", "The evidence file, with the report beside it (default: .foga/<network>/genesis.json)"))
    .addOption(optional("zk", "`require` proves, building keys if needed; `skip` omits the proofs (default: require)"))
    .addOption(optional("crashBefore", "Exit with 75 just before the operation with this key is broadcast"))
    .addOption(optional("crashAfter", "Exit with 75 just after the operation with this key is broadcast"))
    .addFlag({ name: "keep", description: "Go on serving the in-process chain over JSON-RPC until stopped" })
    .addOption({ name: "port", description: "The port for --keep", type: ArgumentType.INT, defaultValue: 8545 })
    .addFlag(jsonFlag)
    .setAction(onFreshBundle(() => import("./task.ts")))
    .build(),

  task(["genesis", "preflight"], "Say what a genesis would cost and wait for on this network, and send nothing")
    .addOption(until)
    .addOption(store)
    .addOption(world)
    .addFlag(jsonFlag)
    .setAction(() => import("./preflight-task.ts"))
    .build(),

  task(["genesis", "status"], "List the operations in a genesis's store")
    .addOption(store)
    .addFlag(jsonFlag)
    .setAction(() => import("./status-task.ts"))
    .build(),
];
