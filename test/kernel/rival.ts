// One of several processes that make one store together, and then write to it as fast as they can.
import { once } from "node:events";
import { atomically, openStore } from "../../core/store/store.ts";
import { consumeNonce } from "../../node/access/nonces.ts";
import { accessMigrations } from "../../node/access/tables.ts";

const [location, id, rounds] = process.argv.slice(2);
const store = await openStore(location, accessMigrations);
const [shared, thrifty, own] = ["shared", "thrifty", `own ${id}`].map(store.cell);
const signer = "0x01";
const jobOf = (name) => ({ id: name, kind: "k", caller: "c", inputHash: "0x02", reserve: { value: 1n, fees: 0n } });
const accepted = [];

const contests = [
  () => atomically(shared, async ({ facts }) => facts.set("count", ((await facts.get("count")) ?? 0) + 1)),
  (round) => shared.jobs.accept(jobOf(`${id}.${round}`)),
  () => shared.decisions.record({ caller: "c", capability: "k", verdict: "allowed", reason: "fine" }),
  () => shared.journal.append("happened", {}),

  (round) =>
    atomically(thrifty, async ({ spending, jobs }) => {
      const { reserved } = await spending(new Date(0), new Date());
      if (reserved.value < BigInt(rounds)) await jobs.accept(jobOf(`${id}.${round}`));
    }),

  async (round) => {
    const { operations } = own;
    const claimed = await operations.claim({ keys: [`${round}`], kind: "transfer", signer, value: 0n, feeReserve: 0n });
    while (!(await operations.takeNonce(claimed, { status: "sent", nonce: await operations.freeNonce(signer, 0) })));
  },

  (round) =>
    consumeNonce(shared, { signer, nonce: `0x${round}`, expiresAt: 2 ** 40 }, "granted").then(
      () => accepted.push(round),
      (error) => /already used/.test(error.message) || Promise.reject(error),
    ),
];

process.send("ready");
await once(process, "message");
await Promise.all(
  contests.map(async (contest) => {
    for (let round = 0; round < Number(rounds); round++) await contest(round);
  }),
);
await store.close();
process.send({ accepted }, () => process.disconnect());
