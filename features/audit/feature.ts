import { getAddress } from "viem";
import { z } from "zod";
import { checkSeal, sealSchema } from "../../core/audit/seal.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { BOOKKEEPING } from "../../core/store/journal.ts";
import { atomically } from "../../core/store/store.ts";
import { read, write } from "../../node/capability.ts";
import type { Feature } from "../../node/feature.ts";
import { ANCHOR_TAG, lastSeal, SEALED, subjectOf, witnessesOf } from "./record.ts";

const SHOWN = 20;

const input = z.strictObject({ seal: sealSchema.describe("As `foga audit seal` wrote it") });

export const auditStatus = read({
  name: "audit_status",
  title: "See how far the record is sealed",
  description:
    "Gives the head of the cell's record, its last seal, and the irreversible acts that no witness has sealed yet. " +
    "It verifies nothing: `foga audit verify` does.",
  ercs: [],
  visibility: "operator",
  input: z.strictObject({}),
  output: z.object({
    entries: z.int(),
    head: z.string(),
    seal: z.object({ entries: z.int(), witness: z.string(), signedAt: z.string() }).nullable(),
    unsealedActs: z.int(),
    unsealed: z.array(z.object({ jobId: z.string(), capability: z.string(), at: z.string() })).describe("The latest"),
  }),

  async read(_, { cell: { store } }) {
    const seal = await lastSeal(store);
    const { seq: entries, hash: head } = await store.journal.head();
    const receipts = await store.journal.latest(seal?.seq ?? 0, SHOWN, BOOKKEEPING.irreversible);
    return {
      entries,
      head,
      seal: seal ? { entries: seal.seq, witness: getAddress(seal.witness), signedAt: seal.signedAt } : null,
      unsealedActs: await store.journal.count(BOOKKEEPING.irreversible, seal?.seq ?? 0),
      unsealed: receipts.map(({ at, detail }) => ({
        jobId: String(detail.jobId),
        capability: String(detail.capability),
        at: at.toISOString(),
      })),
    };
  },
});

const auditSeal = write({
  name: "audit_seal",
  title: "Hand in a seal",
  description:
    "Puts a witness's seal on the cell's record. The witness is the guardian or a key that the cell's file names, " +
    "and never the operator. You cannot make a seal yourself.",
  ercs: [712],
  visibility: "operator",
  isGovernance: true,
  level: "build",
  input,
  output: z.object({ sealedThrough: z.int() }),

  async plan({ seal }, { cell }) {
    if (getAddress(seal.witness) === cell.config.identity.operator) {
      throw new FogaError("The operator cannot seal its own acts.", {
        next: "Have the guardian run `foga audit seal`.",
      });
    }
    await checkSeal(seal, await subjectOf(cell), witnessesOf(cell.config));
    if ((await cell.store.journal.hashAt(seal.seq)) !== seal.hash) {
      throw new FogaError(`The record's entry ${seal.seq} is not the one that was sealed.`, {
        next: "Run `foga audit verify`.",
      });
    }
    return { terms: seal, effects: {} };
  },

  conclude: (seal, { cell }) =>
    atomically(cell.store, async (store) => {
      const { seq: before = 0 } = (await lastSeal(store)) ?? {};
      if (seal.seq > before) await store.journal.append(SEALED, seal);
      return { sealedThrough: Math.max(before, seal.seq) };
    }),

  preview: ({ seq }) => ({ sealedThrough: seq }),
});

const auditAnchor = write({
  name: "audit_anchor",
  title: "Anchor a seal on chain",
  description:
    "Publishes a seal that this cell's guardian made, of this cell's record or another's, in the reputation " +
    "registry. From then on that record cannot be cut back unnoticed. The guardian pays the gas.",
  ercs: [8004],
  visibility: "operator",
  admin: "guardian",
  input,
  output: z.object({ txHash: z.string() }),

  async plan({ seal }, { cell }) {
    await checkSeal(seal, { ...seal, chainId: cell.chain.id }, [cell.config.identity.guardian]);
    return { terms: seal, effects: {} };
  },

  *flow({ agentId, seq, hash }, { cell, key }): Flow<void> {
    const feedback = [BigInt(agentId), BigInt(seq), 0, ANCHOR_TAG, hash, "", "", hash] as const;
    yield { by: key, calls: { anchor: cell.world.identity.reputation.call("giveFeedback", feedback) } };
  },

  conclude: async (_, { txHash }) => ({ txHash }),
  preview: () => ({ txHash: "0x" }),
});

/** The seals on the cell's record. */
export const auditFeature: Feature = { capabilities: [auditStatus, auditSeal, auditAnchor] };
