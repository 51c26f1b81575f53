import { agentWalletTypedData } from "../../core/standards/identity/agent.ts";
import { livenessContracts } from "../../core/standards/liveness/contracts.ts";
import Liveness from "../../ignition/modules/Liveness.ts";
import { identityWorld } from "../identity/support.ts";

let deployed;

/** The ERC-8004 chain, with an ERC-8434 registry on it. */
export function livenessWorld() {
  deployed ??= identityWorld().then(async ({ chain, registry: identity, register }) => {
    const { registry: liveness } = livenessContracts(await chain.deployModule(Liveness));
    return {
      chain,
      identity,
      liveness,
      register,
      bind: (wallet, agentId, registry = identity) => wallet.do(liveness.call("bind", [registry.address, agentId])),
      give: (from, to, agentId) => from.do(identity.call("transferFrom", [from.address, to.address, agentId])),

      async setWallet(owner, wallet, agentId) {
        const deadline = (await chain.now()) + 200n;
        const agent = { chainId: chain.reader.chainId, registry: identity.address, agentId };
        const consent = agentWalletTypedData(agent, { newWallet: wallet.address, owner: owner.address, deadline });
        await owner.do(
          identity.call("setAgentWallet", [
            agentId,
            wallet.address,
            deadline,
            await wallet.account.signTypedData(consent),
          ]),
        );
      },
    };
  });
  return deployed;
}
