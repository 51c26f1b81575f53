import { task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";
import { onFreshBundle } from "../world/fresh-bundle.ts";

export default [
  task("loop-d", "Let a model work tenders that it was not told of, through three drills, and judge it by its records")
    .addOption({ name: "model", description: "stub, anthropic, openai-compatible or external", defaultValue: "stub" })
    .addOption(optional("modelName", "The provider's name for the model, or a label for an outside agent"))
    .addOption(optional("seed", "Any text. It orders the cases (default: a new one)"))
    .addFlag({ name: "noRecovery", description: "Do not kill the node" })
    .addOption(optional("dir", "A new or empty folder for the run (default: one under ~/.foga/loop-d)"))
    .addOption(optional("out", "Where to write the evidence (default: evidence.json in that folder)"))
    .addOption({ name: "idle", description: "Seconds without a new decision that end a phase", defaultValue: "180" })
    .addOption({ name: "wait", description: "The most seconds that a phase may take", defaultValue: "1800" })
    .addFlag(jsonFlag)
    .setAction(onFreshBundle(() => import("./task.ts")))
    .build(),
];
