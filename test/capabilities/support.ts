import { cellActor } from "../../core/cell/actor.ts";
import { landedFrom } from "../../core/chain/call.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { attest, registerScheme } from "../../core/flows/standing.ts";
import { attestedDescriptor, ladder } from "../../core/standards/standing/descriptors.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";

const SCHEME = attestedDescriptor({
  name: "Known agents",
  version: "1.0.0",
  description: "How well the issuer knows an agent.",
  dimensions: ["behavior"],
  ...ladder(["none", "known", "trusted"]),
});

let serial = 0;

/** The cell's owner, acting beside the catalog: `do` calls with its key, and `through` calls as the cell. */
export function ownerOf(rig) {
  async function signer() {
    await rig.cell.chain.pin.poll();
    return rig.cell.sender.signer(rig.keys.owner);
  }
  return {
    do: async (call) => landedFrom([await (await signer()).send([`by-owner-${++serial}`], call)]),
    through: async (call) => cellActor(await signer(), rig.cell.address).send(`by-owner-${++serial}`, { call }),
  };
}

/** A new scheme of a stranger's, and a way to have anyone attest under it. */
export async function newScheme({ chain, world }) {
  const [, , , , issuer] = chain.wallets;
  const schemeId = await runFlow("", registerScheme(issuer.actor, world.standing, SCHEME));
  return {
    trust: { schemeId, issuers: [issuer.address] },
    attest(account, level, { by = issuer, expiresAt = 0n } = {}) {
      const subject = accountSubject(world.chainId, account);
      return runFlow("", attest(by.actor, world.standing, { subject, schemeId, level, expiresAt }));
    },
  };
}
