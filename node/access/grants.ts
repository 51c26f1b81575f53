import { unlessReverted } from "../../core/chain/revert.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import type { Cell } from "../cell.ts";
import type { Envelope } from "./envelope.ts";
import type { Grant } from "./tables.ts";

type Claimant = Pick<Envelope, "signer" | "agentId">;

/** The first grant that a verified signer has. Without one, it is a stranger. */
export async function grantOf(cell: Cell, claimant: Claimant): Promise<Grant | undefined> {
  for (const find of [byRole, byAddress, byAgent, byStanding]) {
    const found = await find(cell, claimant);
    if (found) return { level: found.level, visibility: found.visibility };
  }
  return undefined;
}

/** The chain is asked too, since a key that was rotated out must lose its grant while the node runs on. */
async function byRole({ config, chain, account }: Cell, { signer }: Claimant): Promise<Grant | undefined> {
  const role = (["operator", "owner"] as const).find((each) => config.identity[each] === signer);
  if (role === undefined) return undefined;

  await chain.pin.poll();
  return (await account.read(role)) === signer ? { level: "act", visibility: "operator" } : undefined;
}

function byAddress({ config }: Cell, { signer }: Claimant): Grant | undefined {
  return config.access.signers.allow.find(({ address }) => address === signer);
}

async function byAgent({ config, chain, world }: Cell, { signer, agentId }: Claimant): Promise<Grant | undefined> {
  const entry = config.access.signers.allow.find((each) => each.agentId === agentId);
  if (agentId === undefined || entry === undefined) return undefined;

  await chain.pin.poll();
  const { registry } = world.identity;
  const holders = [registry.read("ownerOf", [agentId]), registry.read("getAgentWallet", [agentId])];
  return (await Promise.all(holders.map(unlessReverted))).includes(signer) ? entry : undefined;
}

async function byStanding({ config, chain, world }: Cell, { signer }: Claimant): Promise<Grant | undefined> {
  const entry = config.access.signers.standing;
  if (entry === undefined || config.identity.standing === undefined) return undefined;

  await chain.pin.poll();
  const { schemeId, issuers } = config.identity.standing;
  const subject = accountSubject(chain.id, signer);
  const meets = await unlessReverted(
    world.standing.registry.read("check", [subject, schemeId, entry.minLevel, issuers]),
  );
  return meets ? entry : undefined;
}
