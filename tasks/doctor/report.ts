import { FogaError } from "../../core/errors.ts";
import { contractNamedBy } from "../../core/world/attachment.ts";
import { bundleHash } from "../../core/world/bundle.ts";
import { behaviourRows, type Genesis } from "./layers/behaviour.ts";
import { type Check, judge, type Layer, type Patient } from "./layers/check.ts";
import { buildChecks, presenceChecks } from "./layers/code.ts";
import { interfaceChecks } from "./layers/interfaces.ts";
import { keyChecks } from "./layers/proofs.ts";
import { wiringChecks } from "./layers/wiring.ts";
import type { judgeLoopD } from "./loop-d/report.ts";
import { answerTo, BLOCK_NUMBER, CHAIN_ID, type Results } from "./probe.ts";
import { type Finding, tally, unknown } from "./verdicts.ts";

type WorldRow = Finding & { layer: Layer; subject: string; title: string; known?: true };
export type Report = ReturnType<ReturnType<typeof planExamination>["report"]>;

type LoopD = ReturnType<typeof judgeLoopD>;
export type Evidence = { genesis?: Genesis; loopD?: LoopD };

/** All that the doctor will ask of a world, and how it judges the answers. Neither touches a chain. */
export function planExamination(given: Patient) {
  // A client uses a contract by its id, so the id decides what it must be, whatever name the entry gives.
  const entries = Object.entries(given.contracts).map(([id, entry]) => [
    id,
    { ...entry, contract: contractNamedBy(id) },
  ]);
  const book: Patient = { ...given, contracts: Object.fromEntries(entries) };
  const { worldId, chainId } = book;
  const heading = { worldId, chainId, bundleHash: bundleHash() };
  const checks: Check[] = [
    ...presenceChecks(book),
    ...interfaceChecks(book),
    ...buildChecks(book, heading.bundleHash),
    ...wiringChecks(book),
    ...keyChecks(book),
  ];
  const asked = [BLOCK_NUMBER, ...checks.flatMap(({ requests }) => requests)];
  const requests = [...new Map(asked.map((request) => [request.key, request])).values()];

  return {
    probe: { schema: "foga.probe/1", ...heading, requests },

    report(mode: "live" | "replay", results: Results, { genesis, loopD }: Evidence = {}) {
      const block = assertAnswered(results);
      const rows: WorldRow[] = [
        ...checks.map((check) => {
          const { layer, subject, title } = check;
          return { layer, subject, title, ...judge(check, (request) => answerTo(request, results)) };
        }),
        ...behaviourRows(book, genesis),
        ...(loopD ? loopDRows(worldId, loopD) : []),
      ];
      const summary = tally(rows);
      const { rpc, at } = results;
      return { schema: "foga.doctor/1", ok: summary.Fail === 0, ...heading, mode, rpc, at, block, summary, rows };
    },
  };
}

/** Gives the block that was read. Results with gaps are judged, but not results that show nothing of any contract. */
function assertAnswered(results: Results): number {
  const [chain, head] = [CHAIN_ID, BLOCK_NUMBER].map((request) => answerTo(request, results));
  const hasCode = Object.entries(results.results).some(([key, { result }]) => key.startsWith("code:") && result);
  if (hasCode && chain?.kind === "data" && head?.kind === "data" && Number.isSafeInteger(Number(head.data))) {
    return Number(head.data);
  }
  throw new FogaError("The results lack the chain's id, its block or any code, so nothing can be judged.", {
    next: "Run the probe again, on an endpoint that answers.",
  });
}

const loopDRows = (worldId: string, run: LoopD): WorldRow[] =>
  run.rows.map(({ id, title, ...finding }) => ({
    layer: "D",
    subject: id,
    title,
    ...(run.worldId === worldId ? finding : unknown(`the evidence is of ${run.worldId}`)),
  }));
