import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Address, numberToHex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { cellActor } from "../core/cell/actor.ts";
import { type Actor, bareActor } from "../core/chain/actor.ts";
import { fileDispute } from "../core/flows/dispute.ts";
import { runFlow } from "../core/flows/flow.ts";
import { openCall } from "../core/flows/service-call.ts";
import { sha256Text } from "../core/formats/json.ts";
import { refundClaim } from "../core/standards/disputes/claims.ts";
import { termsDocument } from "../core/standards/disputes/service-calls.ts";
import { servicePolicyFor } from "../core/standards/disputes/timetable.ts";
import { readCourt } from "../features/services/court.ts";
import { saveOrder, summaryOf, termsOf } from "../features/services/orders.ts";
import { findHeld } from "../features/skills/held.ts";
import { hash } from "../node/fields.ts";
import type { Case, Rig } from "./capabilities.ts";

export const SKILL_FOR_SALE = "length";
const PRICE = parseEther("0.01");
const KIB = 1024;

const newKey = () => privateKeyToAccount(generatePrivateKey());

/** The cell's one skill for sale, and an escrow that a council stands behind. The chain signs for its own deployer. */
async function openShop({ cell, invoke }: Rig) {
  const held = await findHeld(cell.store, SKILL_FOR_SALE);
  if (held) return held.packageHash;

  await invoke("group_open", { group: ["services", "measurement", "standing", "decisions"] });
  const councilPolicyId = hash.parse((await invoke("council_form", { judges: [newKey().address] })).policyId);
  const { escrow, policies } = cell.world.disputes;
  const from = await escrow.read("admin");
  const { spec, binding } = await servicePolicyFor(cell.world, {
    authority: from,
    councilPolicyId,
    filingWindow: 3600n,
  });
  for (const { to, data } of [policies.call("registerPolicy", [spec]), escrow.call("bindTo", [binding])]) {
    await cell.chain.request("eth_sendTransaction", { from, to, data });
  }

  const folder = join(cell.config.skills.dir, SKILL_FOR_SALE);
  const about = { schemaVersion: "1.0", name: SKILL_FOR_SALE, skillVersion: "1.0.0", summary: "Measures a text." };
  const manifest = { ...about, entrypoint: "main.js", "x-entry-profile": "foga-quickjs-v1" };
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "SKILL.md"), "# Length\n\nMeasures a text.\n");
  await writeFile(join(folder, "main.js"), "export default ({ text }) => ({ length: text.length });");
  await writeFile(join(folder, "manifest.json"), JSON.stringify(manifest));
  return hash.parse((await invoke("skill_mint", { skill: SKILL_FOR_SALE })).packageHash);
}

/** Opens a funded call. */
async function opened(rig: Rig, client: Actor, provider: Address, bytes: number) {
  const { cell, serial } = rig;
  const committedVersion = await openShop(rig);
  const { recourse, disputePeriod } = await readCourt(cell.world);
  const request = { skill: SKILL_FOR_SALE, input: { text: "x".repeat(bytes) }, salt: sha256Text(String(serial())) };
  const deal = { client: client.address, provider, price: PRICE, committedVersion, disputePeriod };
  const order = { recourse, terms: termsOf(deal, summaryOf(request)) };
  const { callId } = await runFlow(`bench-call-${serial()}`, openCall(client, cell.world.disputes, order));
  return { ...order, callId, request };
}

export async function stranger({ cell }: Rig): Promise<Actor> {
  const account = newKey();
  await cell.chain.request("hardhat_setBalance", account.address, numberToHex(parseEther("1")));
  return bareActor(cell.sender.signer(account));
}

async function serve({ invoke }: Rig, { callId: id, request }: { callId: bigint; request: object }): Promise<void> {
  const callId = String(id);
  await invoke("service_order", { callId, request });
  await invoke("service_run", { callId });
  await invoke("service_deliver", { callId });
  await invoke("service_order", { callId, request });
}

/** A stranger's funded call, and the steps that serve it. */
async function ordered(rig: Rig, bytes: number) {
  const call = await opened(rig, await stranger(rig), rig.cell.address, bytes);
  return () => serve(rig, call);
}

/** A call that the cell has served, and its client's case against it. */
export async function disputed(rig: Rig) {
  const { disputes } = rig.cell.world;
  const client = await stranger(rig);
  const call = await opened(rig, client, rig.cell.address, 1);
  await serve(rig, call);
  const filing = fileDispute(client, disputes, refundClaim(disputes, { ...call, complaint: "quality" }));
  const { caseId } = await runFlow(`bench-case-${call.callId}`, filing);
  return { caseId, callId: String(call.callId), request: call.request };
}

/** A call that the cell has opened, and that its provider has refused. */
export async function bought(rig: Rig) {
  const { cell } = rig;
  const client = cellActor(cell.sender.signer(cell.keys.operator ?? newKey()), cell.address);
  const { callId, terms, request } = await opened(rig, client, newKey().address, 1);
  const naming = { callId, client: cell.address, termsHash: termsDocument(cell.chain.id, terms).hash };
  await saveOrder(cell, naming, { ...summaryOf(request), wantedUntil: 0n, refusal: "Closed." });
  return { callId: String(callId) };
}

/** The time from which the chain has just these sales of the cell's. */
export async function sell(rig: Rig, calls: number): Promise<string> {
  const from = new Date(Number(await rig.cell.chain.now()) * 1000).toISOString();
  for (let left = calls; left > 0; left--) await (await ordered(rig, 1))();
  return from;
}

export const SERVICE_CASES: readonly Case[] = [
  {
    work: "serving a call, from service_order to its answer",
    size: [10, "KiB of input"],
    prepare: (rig, size) => ordered(rig, size * KIB),
  },
  {
    work: "service_list",
    size: [2, "calls"],
    async prepare(rig, size) {
      await sell(rig, size);
      return () => rig.invoke("service_list", { side: "provider", limit: size });
    },
  },
  {
    work: "measurement_make and measurement_check",
    size: [2, "transactions"],
    async prepare(rig, size) {
      await openShop(rig);
      const from = await sell(rig, size);
      return async () => {
        const { receipt } = await rig.invoke("measurement_make", { from });
        return rig.invoke("measurement_check", { receipt });
      };
    },
  },
  {
    work: "standing_register, standing_attest and standing_revoke",
    size: [1, "levels"],
    async prepare(rig, length) {
      await openShop(rig);
      const levels = Array.from({ length }, (_, index) => `level ${index}`);
      const scheme = { name: `Scheme ${rig.serial()}`, description: "For the benchmark.", levels };
      return async () => {
        const { schemeId } = await rig.invoke("standing_register", scheme);
        const { assertionId } = await rig.invoke("standing_attest", { subject: newKey().address, schemeId, level: 1 });
        return rig.invoke("standing_revoke", { assertionId });
      };
    },
  },
];
