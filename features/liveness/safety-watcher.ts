import { getAbiItem, type Hex, toEventSelector, zeroHash } from "viem";
import { safetyOf } from "../../core/cell/status.ts";
import { atomically } from "../../core/store/store.ts";
import type { Cell } from "../../node/cell.ts";
import { mentions, type Watcher } from "../../node/watchers/watcher.ts";

/** What a log must mention to change the verdict, and the times to come at which it can change without one. */
type Grounds = { topics: Hex[]; moments: bigint[] };

const VERDICT = "safety.verdict";

/** The account's events by which it comes to present other bindings. */
const PRESENTING = ["BindingPresented", "GuardianChanged"] as const;

/** Journals each change of the cell's safety verdict. It asks for the verdict only when its grounds have changed. */
export const safetyWatcher: Watcher = {
  name: "safety",
  contracts: ({ address, world }) => [address, world.safety.bindings.address],

  start({ cell }) {
    let grounds: Grounds = { topics: [], moments: [] };

    return async ({ head, logs, isAfresh }) => {
      // Each such block is looked at, so that a stop which was lifted before this turn is on record too.
      const blocks = new Set(logs.filter((log) => mentions(log, grounds.topics)).map((log) => log.blockNumber));
      const isDue = isAfresh || blocks.size > 0 || grounds.moments.some((moment) => moment <= head.timestamp);
      if (!isDue) return;

      for (const block of blocks.add(head.number)) await noteVerdict(cell, block ?? head.number);
      grounds = await groundsOf(cell, head.timestamp);
    };
  },
};

async function groundsOf({ account, world }: Cell, now: bigint): Promise<Grounds> {
  const topics = PRESENTING.map((name) => toEventSelector(getAbiItem({ abi: account.abi, name })));
  const moments: bigint[] = [];
  for (let id of await account.read("presentedBindings")) {
    while (id !== zeroHash) {
      const binding = await world.safety.bindings.read("bindingOf", [id]);
      topics.push(id, binding.subjectKey);
      moments.push(binding.validFrom, binding.validUntil, binding.validUntil + 1n);
      id = binding.parentBindingId;
    }
  }
  return { topics, moments: moments.filter((moment) => moment > now) };
}

async function noteVerdict({ account, store, log }: Cell, block: bigint): Promise<void> {
  const { verdict, reasons, restrictions } = await safetyOf(account.at(block));
  await atomically(store, async ({ facts, journal }) => {
    // A cell is born Satisfied.
    const previous = (await facts.get<string>(VERDICT)) ?? "Satisfied";
    if (verdict === previous) return;

    const change = { from: previous, to: verdict, reasons, restrictions, block: Number(block) };
    await facts.set(VERDICT, verdict);
    await journal.append("safety-changed", change);
    log.warn(change, "The safety verdict has changed");
  });
}
