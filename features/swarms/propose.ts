import { type Address, zeroHash } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { amendment, propose } from "../../core/flows/swarm-proposals.ts";
import { decisionAdapterAt } from "../../core/standards/swarms/contracts.ts";
import { DecisionPoint } from "../../core/standards/swarms/enums.ts";
import { amendPack, packHashes, type SwarmPack } from "../../core/standards/swarms/pack.ts";
import { readCharter } from "../../core/standards/swarms/swarm.ts";
import { isBuiltAs } from "../../core/world/code.ts";
import { write } from "../../node/capability.ts";
import { hash } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { requireFairVote } from "./fairness.ts";
import { requireSwarm, seatsOf, swarmId, workOf } from "./queries.ts";
import { commitmentOf, MAX_TERMS, sharesField } from "./shares.ts";

export const swarmPropose = write({
  name: "swarm_propose",
  title: "Propose new shares or terms",
  description:
    "Puts a change of the swarm's charter to its members, who each approve it with ballot_cast, this cell included. " +
    "It is possible from when all have joined until the work is handed in.",
  ercs: [8447, 8436],
  visibility: "caller",
  input: z.strictObject({
    swarmId,
    shares: sharesField.min(1).optional().describe('All of them anew, as [{"account": "0x…", "weight": 1}].'),
    terms: z.string().max(MAX_TERMS).optional().describe("The terms in words, anew."),
  }),
  output: z.object({ issueId: hash, charterHash: hash, ...sent }),
  jobIdOf: recurring("swarm_propose"),

  async plan({ swarmId: id, ...changes }, { cell }) {
    const { world, store } = cell;
    const swarm = await requireSwarm(cell, id);
    const members = await seatsOf(store, id).where("status", "=", "ACTIVE").execute();
    const roster: Address[] = members.map(({ account }) => account);
    if (!roster.includes(cell.address)) throw new FogaError(`The cell is not an active member of swarm ${id}.`);
    if (await workOf(store, swarm)) throw new FogaError("The swarm has handed in its work, so the shares stand.");

    const { target: adapter } = await world.swarms.registry.read("authorityOf", [id, DecisionPoint.AMEND]);
    if (swarm.charter.shares === null || !(await isBuiltAs(world.reader, adapter, "SwarmDecisionAdapter"))) {
      throw new FogaError(`Swarm ${id} was not made by swarm_form, and is amended in some other way.`);
    }

    const { shares = swarm.charter.shares, terms: words = swarm.charter.terms ?? "" } = changes;
    await requireFairVote(cell, swarm, roster, shares);
    const pack = await readCharter(world.swarms, id);
    const next = amendPack(pack, { charter: words, commitment: commitmentOf(shares, words) });
    const { charterHash, commitmentHash } = packHashes(next);
    if (commitmentHash === packHashes(pack).commitmentHash) throw new FogaError("This would change nothing.");
    return {
      terms: { swarmId: id, adapter, roster, charterHash, pack: JSON.stringify(next) },
      effects: { heedsStop: true },
    };
  },

  // Anyone may open a proposal, and no allow-list could name each swarm's adapter.
  flow: ({ swarmId: id, adapter, roster, pack }, { key, cell: { world } }) =>
    propose(key, decisionAdapterAt(world.reader, adapter), {
      ...amendment(world.swarms, id, JSON.parse(pack) as SwarmPack),
      roster,
    }),

  conclude: async ({ charterHash }, done) => ({ ...done.outcome, charterHash, ...sentBy(done) }),
  preview: ({ charterHash }, { jobId }) => ({ issueId: zeroHash, charterHash, ...unsent(jobId) }),
});
