import { emptyTask, task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";

export default [
  emptyTask("zk", "Make the proving keys that a public chain needs").build(),
  task(["zk", "setup"], "Make both circuits' keys from fresh randomness, in FOGA_ZK_DIR (default: ~/.foga/zk)")
    .addOption(optional("ptau", "A ceremony's prepared powers of tau, 2^14 or more, to build on"))
    .addFlag(jsonFlag)
    .setAction(() => import("./setup-task.ts"))
    .build(),
];
