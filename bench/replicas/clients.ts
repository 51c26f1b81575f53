import { setTimeout as sleep } from "node:timers/promises";
import { zeroHash } from "viem";
import { sha256Text } from "../../core/formats/json.ts";
import type { Fleet } from "./fleet.ts";
import { PAYMENTS, REWARD, type Tenant } from "./stage.ts";

const RETRY_MS = 300;
const UNDECIDED = ["pending", "unavailable"];
export const OWN_TENDER_SECONDS = 600;

type Reply = { ok?: boolean; gate?: string; reason?: string; result?: object };

/** Callers behind a load balancer. They repeat a request, at the next replica, until one gives a verdict. */
export function createClients(fleet: Fleet, signal: AbortSignal) {
  let turn = 0;

  async function ask({ name, apiKey }: Tenant, path: string, body: object): Promise<Reply> {
    const headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json", "a2a-version": "1.0" };
    for (; ; await sleep(RETRY_MS, undefined, { signal })) {
      const urls = fleet.urls();
      if (urls.length === 0) continue;
      const request = { method: "POST", headers, body: JSON.stringify(body), signal };
      const reply = await fetch(`${urls[turn++ % urls.length]}/cells/${name}${path}`, request)
        .then((response) => response.json() as Promise<Reply>)
        .catch(() => undefined);
      if (reply?.ok || reply?.result || (reply?.gate && !UNDECIDED.includes(reply.gate))) return reply;
    }
  }

  return {
    /** Once a replica has accepted the task nobody asks again, so the replicas alone must see it through. */
    async assign(tenant: Tenant, tokenId: bigint): Promise<void> {
      const parts = [{ data: { foga: { mode: "tender", tokenId: String(tokenId) } } }];
      const message = { messageId: `tender-${tokenId}`, role: "ROLE_USER", parts };
      await ask(tenant, "/a2a", { jsonrpc: "2.0", id: 1, method: "SendMessage", params: { message } });
    },

    /** A tender that nobody earns, whose refund falls due to the cell's watchers. */
    async postOwnTender(tenant: Tenant): Promise<void> {
      const task = { skill: "none", packageHash: zeroHash, input: {}, answerHash: sha256Text(tenant.name) };
      const terms = { rewardWei: String(REWARD), submitIn: OWN_TENDER_SECONDS, settleIn: OWN_TENDER_SECONDS };
      const { ok, reason } = await ask(tenant, "/api/tender_mint", { ...task, ...terms });
      if (!ok) throw new Error(`${tenant.name} posted no tender: ${reason}`);
    },

    /** More than the budget allows, all at once, and each at two replicas. Gives those that were said to be made. */
    async overspend(tenant: Tenant, jar: bigint): Promise<bigint[]> {
      const made = await Promise.all(
        [...PAYMENTS.flatMap((amount) => [amount, amount])].map(async (amount) => {
          const input = { tokenId: String(jar), amountWei: String(amount) };
          const { ok, gate, reason } = await ask(tenant, "/api/tender_fund", input);
          if (ok || gate === "budget") return ok ? [amount] : [];
          throw new Error(`A payment of ${tenant.name} was refused at ${gate}: ${reason}`);
        }),
      );
      return [...new Set(made.flat())];
    },
  };
}
