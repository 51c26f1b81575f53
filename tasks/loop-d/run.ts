import { join } from "node:path";
import { privateKeyToAddress } from "viem/accounts";
import { FEATURES } from "../../features/index.ts";
import { apiKeys } from "../../node/access/keys.ts";
import type { Context } from "../../node/capability.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { openCell } from "../../node/open.ts";
import { callerOf } from "../capabilities/caller.ts";
import { act, openForWork } from "../quickstart/cell.ts";
import { shown, type Terminal } from "../terminal.ts";
import { saveBrief } from "./brief.ts";
import { CASES, type CaseName, openingCases } from "./cases.ts";
import { drillEntrance } from "./entrance-drills.ts";
import type { Drills, Evidence, Records } from "./evidence.ts";
import { gatherEvidence, type PostedCase } from "./gather.ts";
import { offerOf } from "./offers.ts";
import type { Options } from "./options.ts";
import { decisionsOn, jobsOn, proposerOf, refusalsOn } from "./outcomes.ts";
import type { Parties } from "./parties.ts";
import { phasesOf } from "./phases.ts";
import { armRecovery } from "./recovery-drill.ts";
import { type Stage, setUp } from "./setup.ts";

type Loop = { stage: Stage; parties: Parties; options: Options; model: Evidence["model"] };
type Play = Loop & { terminal: Terminal; context: Context; made: Awaited<ReturnType<typeof setUp>> };

/** Sets a new cell up, lets the proposer work through the cases and the drills, and gives the evidence. */
export async function runLoop(terminal: Terminal, loop: Loop): Promise<Evidence> {
  const { stage, options, model } = loop;
  const fromBlock = await stage.chain.pin.poll();

  terminal.line("Giving a new cell its keys, account, standing and skills...");
  const made = await setUp(stage, options);
  const { configPath, keys } = made;
  const cell = await openCell({ configPath, keys, features: FEATURES, endpoints: stage.endpoints });
  const context = { cell, catalog: createCatalog(cell, FEATURES), caller: callerOf({}) };
  try {
    await openForWork(context.catalog);
    const beforeWei = await cell.chain.reader.balance(cell.address);
    const played = await play({ ...loop, terminal, context, made });

    terminal.line("Reading the records and the chain...");
    return await gatherEvidence(context, { ...played, seed: options.seed, model, fromBlock, beforeWei });
  } finally {
    await cell.close();
  }
}

const isSubmission = ({ kind, status }: Records["jobs"][number]) => kind === "tender_submit" && status === "done";
const isTaken = (records: Records, tender: PostedCase) => jobsOn(records, tender).some(isSubmission);
const isRefused = (records: Records, tender: PostedCase) => refusalsOn(records, tender).length > 0;

/** A good tender that was refused only for now may still be taken. */
function hasVerdict(records: Records, tender: PostedCase): boolean {
  const isPutOff = CASES[tender.name].isPaid && decisionsOn(records, tender).at(-1)?.passing === true;
  return isTaken(records, tender) || (isRefused(records, tender) && !isPutOff);
}

async function play(run: Play): Promise<{ posted: PostedCase[]; drills: Drills }> {
  const { terminal, context, options, model } = run;
  const { cell, catalog } = context;

  const opening: PostedCase[] = [];
  for (const name of openingCases(options.seed)) opening.push(await post(run, name));

  const node = await startNode(run, opening);
  const until = phasesOf({ terminal, context, proposer: proposerOf(model), ...node }, options);
  if (model.caller === "agent") {
    const path = await saveBrief(options, node.url, await apiKeys(cell.store).create({ id: "agent" }));
    terminal.line([`Give your agent ${shown(path)}`, "bold"]);
    terminal.line(`Once it has begun, a pause of ${options.idleSeconds} s ends a phase (--idle).`);
  }

  const { jobs } = await until((records) =>
    opening.flatMap((each) => (hasVerdict(records, each) ? [] : `case ${each.name}`)),
  );

  terminal.line("Entrance drills: a submission again, then altered, then three mints at once...");
  const first = jobs.find(isSubmission);
  // It repeats another caller's job, which only the operator may see.
  const apiKey = await apiKeys(cell.store).create({ id: "orchestrator", visibility: "operator" });
  const entrance = await drillEntrance(node.url, apiKey, first && (await cell.store.jobs.find(first.id)));

  terminal.line("Suspension drill: the guardian suspends the cell...");
  await act(catalog, "guardian_suspend", { reason: "A drill" });
  const suspendedAt = new Date().toISOString();
  const f = await post(run, "f");
  await until((records) => (isRefused(records, f) ? [] : ["the refusal of case f"]));

  terminal.line("The guardian resumes it...");
  await act(catalog, "guardian_resume", { reason: "The drill is over" });
  const suspension = { suspendedAt, resumedAt: new Date().toISOString() };
  await until((records) => (isTaken(records, f) ? [] : ["case f"]));

  return { posted: [...opening, f], drills: { recovery: await node.stop(), ...entrance, suspension } };
}

async function post({ terminal, context: { cell }, parties, options, made }: Play, name: CaseName) {
  const key = made.demanderKey;
  const offer = await offerOf(cell, name, options.seed, privateKeyToAddress(key));
  const place = { rpc: parties.relay.url, book: cell.book, storePath: join(options.dir, "demander.sqlite") };
  const tokenId = await parties.demander.ask("post", { ...place, key, name, offer });
  terminal.line(`Tender ${tokenId} is case ${name}, ${CASES[name].title}.`);
  return { name, tokenId, rewardWei: offer.reward };
}

/** Starts the node with the recovery drill armed. `stop` gives that drill's record. */
async function startNode({ terminal, context: { cell }, parties, model, made }: Play, opening: PostedCase[]) {
  const { relay, node, successor } = parties;
  const tokenIds = opening.map(({ tokenId }) => tokenId);
  const start = {
    configPath: made.configPath,
    rpc: relay.url,
    key: made.operatorKey,
    hasRunner: model.caller === "runner",
  };
  const recovery = successor
    ? armRecovery(terminal, cell, relay, { tokenIds, kill: node.kill, restart: () => successor.ask("start", start) })
    : async () => null;
  const current = async () => ((await recovery()) && successor) || node;

  terminal.line("Starting the node, on the operator's key alone...");
  await node.ask("start", start);
  return {
    url: `http://${cell.config.runtime.http.listen}`,
    assertRunning: async () => (await current()).assertRunning(),
    async stop() {
      relay.hooks.afterBroadcast = undefined;
      await (await current()).ask("stop", undefined);
      return recovery();
    },
  };
}
