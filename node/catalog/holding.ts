import { randomBytes } from "node:crypto";
import type { Hex } from "viem";
import { type Json, keccakJcs, stringify } from "../../core/formats/json.ts";
import type { CellStore } from "../../core/store/store.ts";
import { forNow, type Proposal, Refusal } from "../gate.ts";
import { authorityFor } from "../governance/consent.ts";
import { type Hold, holdsOf } from "../governance/holds.ts";
import { holderOf } from "../governance/leases.ts";
import { summaryOf } from "../governance/summary.ts";
import type { WriteRequest } from "./write.ts";

const MAX_WAITING = 20;

/** A plan's job, and what that plan said one step would do. */
export type PlanStep = { plan: string; summary: string };

/** What the people's word on an act comes to. It goes ahead unless it is `held`. */
type Consent = { held?: Hold; approval?: Hold };

/**
 * The end of the last layer. It checks what needs the chain, and gives the step that decides, for the transaction that
 * accepts the job: so an approval is used up exactly when its job begins to exist.
 */
export async function seekConsent(
  request: WriteRequest,
  proposal: Proposal,
  { jobId, inputHash, preview }: { jobId: string; inputHash: Hex; preview(): Json },
): Promise<(store: CellStore, concerns: string[]) => Promise<Consent>> {
  const { capability, input, given, context, model, releasing, partOf } = request;
  const { cell, caller } = context;
  if (proposal.lease.id === "dues" && releasing === undefined) return async () => ({});

  const key = keccakJcs({ holder: holderOf(caller), inputHash, jobId: input.jobId });
  const summary = () => summaryOf(proposal, context);
  const standing = (store: CellStore) =>
    releasing ? holdsOf(store).find(releasing.id) : holdsOf(store).standing(key, jobId);

  const seen = await standing(cell.store);
  if (seen?.status === "approved") {
    if (seen.request !== key) throw new Refusal("hold", `This is not the request that was approved as ${seen.id}.`);
    await authorityFor(seen, "approve", seen.signature ?? "0x", cell);
    if (seen.summary !== summary()) {
      throw new Refusal("hold", `What it would do has changed since ${seen.id} was approved. Now: ${summary()}`);
    }
  }

  return async (store, reasons) => {
    const holds = holdsOf(store);
    const hold = await standing(store);
    if (hold?.status === "approved" && hold.id === seen?.id && seen.status === "approved") {
      return { approval: await holds.change(hold.id, ["approved"], { status: "released", jobId }) };
    }
    if (hold?.status === "waiting" || hold?.status === "approved") return { held: hold };
    if (hold) throw new Refusal("hold", whyOver(hold));

    const plan = partOf && partOf.summary === summary() ? await holds.releasedAs(partOf.plan) : undefined;
    if (plan) return { approval: plan };
    if (reasons.length === 0) return {};

    if ((await holds.list({ status: "waiting", caller: caller.id })).length >= MAX_WAITING) {
      throw new Refusal(
        "hold",
        forNow(`It needs an approval, and ${MAX_WAITING} of your requests already wait for one.`),
      );
    }
    const createdAt = Date.now();
    const held: Hold = {
      id: `h${randomBytes(6).toString("hex")}`,
      status: "waiting",
      caller,
      model,
      capability: capability.name,
      input: JSON.parse(stringify(given ?? {})),
      request: key,
      jobId,
      summary: summary(),
      reasons,
      preview: preview(),
      favours: proposal.effects.favours,
      createdAt,
      expiresAt: createdAt + cell.config.governance.holdSeconds * 1000,
    };
    await holds.add(held);
    return { held };
  };
}

function whyOver({ id, status, refusal }: Hold): string {
  const ending = status === "expired" ? "has expired" : `was ${status}`;
  return `The hold ${id} ${ending}. ${refusal ? `${refusal} ` : ""}To ask again, give a new jobId.`;
}

export const whyHeld = ({ id, reasons, expiresAt }: Hold) =>
  `${reasons.join(" ")} It waits until ${new Date(expiresAt).toISOString()} for the owner or the guardian, who can run ` +
  `\`foga hold approve ${id}\`. It then runs by itself, and hold_status tells how it ends.`;
