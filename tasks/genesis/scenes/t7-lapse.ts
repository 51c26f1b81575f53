import type { Calls } from "../../../core/chain/call.ts";
import type { Flow } from "../../../core/flows/flow.ts";
import { AnchorState, stateOf } from "../../../core/standards/liveness/anchor.ts";
import type { LivenessRegistry } from "../../../core/standards/liveness/contracts.ts";
import { backingRegistry, inEachRegistry } from "../../../core/standards/liveness/registries.ts";
import type { Run } from "../scene.ts";
import type { Cell } from "./t1-births.ts";

export function* shortenLiveness({ world, terms }: Run, A: Cell): Flow<void> {
  const shorten = world.liveness.registry.call("setLivenessWindow", [terms.shortLiveness]);
  yield { by: A.operator, calls: { shorten } };
}

/** A falls silent past its window, which stops it as the guardian did, and a heartbeat brings it back. */
export async function lapseAndReturn(run: Run, cells: Record<"A" | "B" | "C", Cell>, commitment: Calls) {
  const { A, B, C } = cells;
  const { registry } = run.world.liveness;
  const { shortLiveness } = run.terms;
  const statesIn = (liveness: LivenessRegistry) =>
    Promise.all([A, B, C].map(({ address }) => stateOf(liveness, address)));

  const lastSeen = await run.remember("T7.A.lastSeen", () => registry.read("lastSeen", [A.address]));
  await run.waitUntil("T7.wait.liveness", lastSeen + shortLiveness + 1n, "A's liveness window");
  await run.refusal({
    id: "T7-C14",
    name: "Past its short window A is STALE, and cannot commit",
    ercs: [8434, 8468],
    until: "T7.A.heartbeat",
    attempt: () => A.operator.simulate(commitment),
    raisedBy: A.account,
    error: "AnchorNotActive",
    args: [AnchorState.STALE],
    also: { observe: () => stateOf(registry, A.address), expect: "STALE" },
  });

  const heartbeat = inEachRegistry(run.world, "heartbeat", (liveness) => liveness.call("heartbeat"));
  await A.operator.send("T7.A", { ...heartbeat, defaultWindow: registry.call("setLivenessWindow", [0n]) });
  await B.operator.send("T7.B", heartbeat);
  await C.operator.send("T7.C", heartbeat);

  await run.refusal({
    id: "T7-C15",
    name: "All three are ACTIVE, and the same call now passes the gate and finds the tender used up",
    ercs: [8434, 8414],
    until: "T9",
    attempt: () => A.operator.simulate(commitment),
    raisedBy: run.world.tenders.token,
    error: "TaskCompletionsExhausted",
    also: { observe: () => statesIn(registry), expect: ["ACTIVE", "ACTIVE", "ACTIVE"] },
  });
  await run.check({
    id: "T7-C16",
    name: "A's window is the default again",
    ercs: [8434],
    observe: () => registry.read("livenessWindow", [A.address]),
    expect: await registry.read("defaultLivenessWindow"),
  });

  const backing = backingRegistry(run.world);
  if (backing === undefined) return;
  await run.check({
    id: "T7-B1",
    name: "All three are ACTIVE in the backing registry too",
    ercs: [8434],
    until: "T9",
    observe: () => statesIn(backing),
    expect: ["ACTIVE", "ACTIVE", "ACTIVE"],
  });
}
