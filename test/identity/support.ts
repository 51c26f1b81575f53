import { identityContracts } from "../../core/standards/identity/contracts.ts";
import Identity from "../../ignition/modules/Identity.ts";
import { startChain } from "../support/chain.ts";

let deployed;

/** One chain with ERC-8004's registries, shared by the suites, each of which rewinds it. */
export function identityWorld() {
  deployed ??= startChain().then(async (chain) => {
    const contracts = identityContracts(await chain.deployModule(Identity));
    const register = async (wallet, ...args) =>
      contracts.registry.event("Registered", await wallet.do(contracts.registry.call("register", args))).agentId;
    return { chain, ...contracts, register };
  });
  return deployed;
}
