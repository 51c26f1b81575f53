import { overrideTask, task } from "hardhat/config";
import { ArgumentType } from "hardhat/types/arguments";
import type { HardhatPlugin } from "hardhat/types/plugins";

const optional = <Name extends string>(name: Name, description: string) =>
  ({ name, description, type: ArgumentType.STRING_WITHOUT_DEFAULT, defaultValue: undefined }) as const;

const json = { name: "json", description: "Print one JSON document on stdout, and everything else on stderr" } as const;
const store = optional("store", "The store's file (default: .foga/<network>/genesis.sqlite)");

/** This file only describes the tasks. Each one's code is loaded when it runs. */
const plugin: HardhatPlugin = {
  id: "foga",
  dependencies: () => [import("@nomicfoundation/hardhat-ignition")],
  tasks: [
    task("genesis", "Take a world through its story, T0 to T9, and check each step")
      .addOption({ name: "until", description: "The last step to play, T0 to T9", defaultValue: "T9" })
      .addOption(store)
      .addOption(optional("world", "The world's address book (default: deployments/<network>.json)"))
      .addOption(
        optional("out", "The evidence file, with the report beside it (default: .foga/<network>/genesis.json)"),
      )
      .addOption(
        optional("zk", "`require` proves, building keys if needed; `skip` omits the proofs (default: require)"),
      )
      .addOption(optional("crashBefore", "Exit with 75 just before the operation with this key is broadcast"))
      .addOption(optional("crashAfter", "Exit with 75 just after the operation with this key is broadcast"))
      .addFlag({ name: "keep", description: "Go on serving the in-process chain over JSON-RPC until stopped" })
      .addOption({ name: "port", description: "The port for --keep", type: ArgumentType.INT, defaultValue: 8545 })
      .addFlag(json)
      .setAction(() => import("./genesis/task.ts"))
      .build(),

    task(["genesis", "status"], "List the operations in a genesis's store")
      .addOption(store)
      .addFlag(json)
      .setAction(() => import("./genesis/status-task.ts"))
      .build(),

    overrideTask(["ignition", "deploy"])
      .setAction(() => import("./world/deploy-task.ts"))
      .build(),
  ],
};

export default plugin;
