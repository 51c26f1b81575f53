import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { numberToHex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { bareActor } from "../core/chain/actor.ts";
import { runFlow } from "../core/flows/flow.ts";
import { openCall } from "../core/flows/service-call.ts";
import { sha256Text } from "../core/formats/json.ts";
import { servicePolicyFor } from "../core/standards/disputes/timetable.ts";
import { readCourt } from "../features/services/court.ts";
import { summaryOf, termsOf } from "../features/services/orders.ts";
import { findHeld } from "../features/skills/held.ts";
import { hash } from "../node/fields.ts";
import type { Case, Rig } from "./capabilities.ts";

const SKILL = "length";
const PRICE = parseEther("0.01");
const KIB = 1024;

const newKey = () => privateKeyToAccount(generatePrivateKey());

/** The cell's one skill for sale, and an escrow that a council stands behind. The chain signs for its own deployer. */
async function openShop({ cell, invoke }: Rig) {
  const held = await findHeld(cell.store, SKILL);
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

  const folder = join(cell.config.skills.dir, SKILL);
  const about = { schemaVersion: "1.0", name: SKILL, skillVersion: "1.0.0", summary: "Measures a text." };
  const manifest = { ...about, entrypoint: "main.js", "x-entry-profile": "foga-quickjs-v1" };
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "SKILL.md"), "# Length\n\nMeasures a text.\n");
  await writeFile(join(folder, "main.js"), "export default ({ text }) => ({ length: text.length });");
  await writeFile(join(folder, "manifest.json"), JSON.stringify(manifest));
  return hash.parse((await invoke("skill_mint", { skill: SKILL })).packageHash);
}

/** A stranger's funded call, and the steps that serve it. */
async function ordered(rig: Rig, bytes: number) {
  const { cell, invoke, serial } = rig;
  const committedVersion = await openShop(rig);
  const account = newKey();
  await cell.chain.request("hardhat_setBalance", account.address, numberToHex(parseEther("1")));

  const { recourse, disputePeriod } = await readCourt(cell.world);
  const request = { skill: SKILL, input: { text: "x".repeat(bytes) }, salt: sha256Text(String(serial())) };
  const deal = { client: account.address, provider: cell.address, price: PRICE, committedVersion, disputePeriod };
  const order = { recourse, terms: termsOf(deal, summaryOf(request)) };
  const opening = openCall(bareActor(cell.sender.signer(account)), cell.world.disputes, order);
  const callId = String((await runFlow(`bench-call-${serial()}`, opening)).callId);

  return async () => {
    await invoke("service_order", { callId, request });
    await invoke("service_run", { callId });
    await invoke("service_deliver", { callId });
    await invoke("service_order", { callId, request });
  };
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
    size: [1, "attestations"],
    async prepare(rig, size) {
      await openShop(rig);
      return async () => {
        const scheme = { name: `Scheme ${rig.serial()}`, description: "For the benchmark.", levels: ["known"] };
        const { schemeId } = await rig.invoke("standing_register", scheme);
        for (let left = size; left > 0; left--) {
          const { assertionId } = await rig.invoke("standing_attest", {
            subject: newKey().address,
            schemeId,
            level: 1,
          });
          await rig.invoke("standing_revoke", { assertionId });
        }
      };
    },
  },
];
