import { agentWalletTypedData } from "../../core/standards/identity/agent.ts";
import { livenessContracts } from "../../core/standards/liveness/contracts.ts";
import Liveness from "../../ignition/modules/Liveness.ts";
import { identityWorld } from "../identity/support.ts";
import { startWorld } from "../support/world.ts";

let small, whole;

/** What bare keys do with agents and anchors. */
function handlesOn(chain, identity, liveness) {
  return {
    chain,
    identity,
    liveness,
    register: async (wallet) => identity.event("Registered", await wallet.do(identity.call("register", []))).agentId,
    bind: (wallet, agentId, registry = identity) => wallet.do(liveness.call("bind", [registry.address, agentId])),
    give: (from, to, agentId) => from.do(identity.call("transferFrom", [from.address, to.address, agentId])),

    async setWallet(owner, wallet, agentId) {
      const deadline = (await chain.now()) + 200n;
      const agent = { chainId: chain.reader.chainId, registry: identity.address, agentId };
      const consent = agentWalletTypedData(agent, { newWallet: wallet.address, owner: owner.address, deadline });
      const signature = await wallet.account.signTypedData(consent);
      await owner.do(identity.call("setAgentWallet", [agentId, wallet.address, deadline, signature]));
    },
  };
}

/** The ERC-8004 chain, with an ERC-8434 registry on it. */
export function livenessWorld() {
  small ??= identityWorld().then(async ({ chain, registry }) =>
    handlesOn(chain, registry, livenessContracts(await chain.deployModule(Liveness)).registry),
  );
  return small;
}

/** One whole world, shared by the suites that need other standards too. */
export function wholeWorld() {
  whole ??= startWorld().then((started) => ({
    ...started,
    ...handlesOn(started.chain, started.world.identity.registry, started.world.liveness.registry),
  }));
  return whole;
}
