import { runFlow } from "../../core/flows/flow.ts";
import { bindEscrow } from "../../core/flows/service-call.ts";
import { servicePolicyFor } from "../../core/standards/disputes/timetable.ts";

export const FILING = 7200n;

/** The world's deployer submits the escrow to a council. */
export async function bindCourt({ chain, world }, councilPolicyId) {
  const [deployer] = chain.wallets;
  const policy = await servicePolicyFor(world, { authority: deployer.address, councilPolicyId, filingWindow: FILING });
  return runFlow("court", bindEscrow(deployer.actor, world.disputes, policy));
}
