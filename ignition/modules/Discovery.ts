import { buildModule, type ContractCallFuture } from "@nomicfoundation/ignition-core";
import { zeroAddress } from "viem";
import { KINDS, kindId } from "../../core/standards/discovery/anchors.ts";
import { contract } from "./bundled.ts";
import Liveness from "./Liveness.ts";

export default buildModule("Discovery", (m) => {
  const registry = contract(m, "ARDOnchainRegistry");
  const adapters = {
    skill: contract(m, "SkillAdapter"),
    task: contract(m, "TaskAdapter"),
    agent: contract(m, "AgentAdapter", [m.useModule(Liveness)["8434/AIDRegistry"]]),
    registry: contract(m, "RegistryAdapter"),
  };

  let after: ContractCallFuture<string, string>[] = [];
  for (const kind of KINDS) {
    const args = [kindId(kind), adapters[kind], m.getParameter(`${kind}KindUri`, "")];
    after = [m.call(registry, "registerKind", args, { id: `register_${kind}`, after })];
  }

  // An anchor has one record for ever, so an owner who could add a kind could take any free anchor. Nobody may.
  m.call(registry, "transferOwnership", [zeroAddress], { id: "seal", after });

  return {
    "8444/ARDOnchainRegistry": registry,
    "8444/SkillAdapter": adapters.skill,
    "8444/TaskAdapter": adapters.task,
    "8444/AgentAdapter": adapters.agent,
    "8444/RegistryAdapter": adapters.registry,
  };
});
