import { zeroAddress } from "viem";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { deployTenderAdapter, registerPolicy } from "../../core/flows/council.ts";
import { COUNCIL_FAMILY, councilPolicy, nextLineage } from "../../core/standards/decisions/policy.ts";
import { write } from "../../node/capability.ts";
import { address, hash, integer } from "../../node/fields.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";

const MAX_JUDGES = 32;
const GAS = 2_000_000n;
/** Kept free to enact a result, and suggested as the time to open a case. */
const MARGIN = 3600n;

const window = z.int().min(60).max(31_536_000);

export const councilForm = write({
  name: "council_form",
  title: "Form a council",
  description:
    "Registers a council of which k judges must approve, with one appeal, and deploys the adapter through which it " +
    "judges tenders. Next, call tender_post with judgedBy council and the adapter as judge. One serves any number.",
  ercs: [8436, 8414],
  visibility: "caller",
  input: z.strictObject({
    judges: z.array(address).min(1).max(MAX_JUDGES).describe("Cells' accounts, or people's addresses."),
    k: z.int().min(1).max(MAX_JUDGES).optional().describe("How many must approve. By default, more than half."),
    voteSeconds: window.default(86_400).describe("How long a round lasts."),
    appealSeconds: window.default(21_600).describe("How long its result can be appealed."),
  }),
  output: z.object({
    adapter: address,
    policyId: hash,
    k: z.int(),
    judgmentWindowSeconds: integer.describe("The least that a tender should give this council."),
    ...sent,
  }),

  async plan({ judges, k = Math.floor(judges.length / 2) + 1, voteSeconds, appealSeconds }, { cell }) {
    if (new Set(judges).size < judges.length) throw new FogaError("A judge is named twice.");
    if (k > judges.length) throw new FogaError(`${k} of ${judges.length} judges could never approve.`);

    const authority = cell.config.identity.operator;
    const family = `${COUNCIL_FAMILY}.${cell.address}`;
    const lineage = await nextLineage(cell.world.decisions.policies, family, authority);
    const council = { authority, judges, k, lineage, window: BigInt(voteSeconds), appealWindow: BigInt(appealSeconds) };
    const { id: policyId, spec } = councilPolicy(council);
    const formed = { policyId, k, judgmentWindowSeconds: spec.maxTotalDuration + 2n * MARGIN };
    return { terms: { council, formed }, effects: { gas: GAS, heedsStop: true } };
  },

  // Only a key can deploy. The adapter is bound to this very policy, so that key keeps no power over the council.
  *flow({ council }, { key, cell: { world } }) {
    const policyId = yield* registerPolicy(key, world.decisions, councilPolicy(council).spec, ["deploy"]);
    const terms = { task: world.tenders.token.address, policyId, margin: MARGIN };
    return (yield* deployTenderAdapter(key, world.decisions, terms)).address;
  },

  conclude: async ({ formed }, done) => ({ ...formed, adapter: done.outcome, ...sentBy(done) }),
  preview: ({ formed }, { jobId }) => ({ ...formed, adapter: zeroAddress, ...unsent(jobId) }),
});
