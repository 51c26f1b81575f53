import { task } from "hardhat/config";
import { jsonFlag, optional } from "../options.ts";

export default [
  task("doctor", "Check a world's code, interfaces, wiring and evidence, without sending anything")
    .addOption(optional("world", "The world's address book: a path or a URL (default: deployments/<network>.json)"))
    .addOption(optional("attach", "Instead of a book, a list of contracts to attach, or a shipped one such as sepolia"))
    .addOption(optional("rpc", "The chain's URL, instead of --network"))
    .addOption(optional("genesis", "The evidence that `genesis` wrote, for layer 5"))
    .addOption(optional("loopD", "The evidence that `loop-d` wrote: layer D, or judged alone if no world is named"))
    .addOption(optional("compare", "Another Loop D run's evidence, whose verdicts must be the same"))
    .addOption(optional("exportProbe", "Write every request to this file, for the relay to run elsewhere"))
    .addOption(optional("importResults", "Judge what the relay brought back, without a chain"))
    .addOption(optional("out", "Also write the report to this file"))
    .addFlag(jsonFlag)
    .setAction(() => import("./task.ts"))
    .build(),
];
