import { type Address, zeroAddress, zeroHash } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { deploySwarmAccount, formSwarm } from "../../core/flows/swarm.ts";
import { draftSwarm, type SwarmDraft } from "../../core/standards/swarms/draft.ts";
import { termId, WORKER } from "../../core/standards/swarms/identifiers.ts";
import { packHashes } from "../../core/standards/swarms/pack.ts";
import { tenderTeam } from "../../core/standards/swarms/tender-team.ts";
import { DAY } from "../../core/time.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address, hash } from "../../node/fields.ts";
import { Refusal } from "../../node/gate.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";
import { openUntil } from "../market/tender.ts";
import { requireTender } from "../market/view.ts";
import { tokenId } from "../tenders/common.ts";
import { findDelegate, HELD_BY_NOBODY, through, VOTING_RULE } from "./delegate.ts";
import { ceding } from "./gate.ts";
import { commitmentOf, MAX_MEMBERS, MAX_TERMS, type Share, sharesField, weight } from "./shares.ts";

const MONTH = 30n * DAY;
const GAS = { swarm: 1_700_000n, member: 110_000n };

type Team = {
  tokenId: bigint;
  judgmentWindow: bigint;
  shares: Share[];
  terms: string;
  delegate: Address;
  adapter: Address;
};

/** A team by invitation, since anyone who could take a seat would be owed a share. Nobody can be removed from it. */
function draftOf({ world }: Cell, { tokenId, judgmentWindow, shares, terms, delegate, adapter }: Team): SwarmDraft {
  const size = shares.length;
  const workers = { min: size, max: size };
  const amender = { adapter, rule: VOTING_RULE };
  const team = tenderTeam(world, { tokenId, charter: terms, workers, eligibility: zeroAddress, amender });
  const lead = { address: delegate };
  return draftSwarm({
    ...team,
    commitment: commitmentOf(shares, terms),
    roles: [{ name: WORKER, description: "Does a share of the work.", ...workers, selfJoin: false }],
    phases: team.phases.map((phase) => ({ ...phase, boundary: "GATED" })),
    authorities: {
      ...HELD_BY_NOBODY,
      ...{ ADMIT: lead, SET_ACCOUNT: lead, REPRESENT: lead, ABORT: lead, CONCLUDE: lead, DISSOLVE: lead },
      AMEND: amender,
    },
    ...{ minMembers: size, maxMembers: size },
    ...{ recruitmentWindow: MONTH, maxDuration: judgmentWindow + MONTH, settlementWindow: judgmentWindow + MONTH },
  });
}

export const swarmForm = write({
  name: "swarm_form",
  title: "Form a swarm for a tender",
  description:
    "Forms a swarm that this cell leads, to fulfil one judged tender, and invites the members. The reward will be " +
    "shared by weight. Once each member has called swarm_join, hand in the work with swarm_submit.",
  ercs: [8447, 8414],
  visibility: "caller",
  input: z.strictObject({
    tokenId,
    members: sharesField
      .min(1)
      .max(MAX_MEMBERS - 1)
      .describe('The others, as [{"account": "0x…", "weight": 1}].'),
    weight: weight.default(1).describe("This cell's own weight."),
    terms: z.string().max(MAX_TERMS).default("").describe("Who does what, in words. It is public."),
  }),
  output: z.object({ swarmId: hash, account: address.describe("Where the reward will arrive."), ...sent }),

  async plan({ tokenId: id, members, weight: own, terms: words }, { cell }) {
    const delegate = await findDelegate(cell);
    if (!delegate?.isOpen) {
      const next = "The owner opens one with `foga cell group_open --group swarm-leading`.";
      throw new Refusal("permission", `The cell has no open delegate to act for its swarms. ${next}`);
    }

    const { tender, head } = await requireTender(cell, id);
    const shares = [{ account: cell.address, weight: own }, ...members];
    if (openUntil(tender) < head.timestamp) throw new FogaError(`Tender ${id} takes no work now.`);
    if (tender.acceptanceAuthority === cell.world.tenders.hashlock.address) {
      throw new FogaError(`Tender ${id} is a hashlock, and a swarm takes only judged work.`);
    }
    if (shares.some(({ account }) => account === tender.acceptanceAuthority)) {
      throw new FogaError(`${tender.acceptanceAuthority} judges tender ${id}, and nobody accepts their own work.`);
    }

    const { judgmentWindow } = tender.terms;
    const { address: delegateAddress, adapter } = delegate;
    const terms: Team = { tokenId: id, judgmentWindow, shares, terms: words, delegate: delegateAddress, adapter };
    const gas = GAS.swarm + GAS.member * BigInt(shares.length) + 600n * BigInt(words.length);
    return { terms, effects: { gas, ...(await ceding(cell, tender, shares)) } };
  },

  *flow(team: Team, { by, key, cell }) {
    const { swarms } = cell.world;
    const { registry } = swarms;
    const draft = draftOf(cell, team);
    const swarmId = yield* formSwarm(by, swarms, draft, undefined, ["swarmAccount", "seats"]);
    const recovery = cell.config.identity.owner;
    const { address: account } = yield* deploySwarmAccount(key, swarms, { swarmId, recovery });

    const role = termId(WORKER);
    const invitations = team.shares.map((member, index) => [
      `admit${index}`,
      through(cell, [team.delegate], registry.call("admit", [swarmId, member.account, role])),
    ]);
    const calls = {
      setAccount: through(cell, [team.delegate], registry.call("setAccount", [swarmId, account])),
      ...Object.fromEntries(invitations),
      join: registry.call("applyToJoin", [swarmId, role, packHashes(draft.pack).charterHash]),
    };
    yield { by, calls };
    return { swarmId, account };
  },

  conclude: async (_, done) => ({ ...done.outcome, ...sentBy(done) }),
  preview: (_, { jobId }) => ({ swarmId: zeroHash, account: zeroAddress, ...unsent(jobId) }),
});
