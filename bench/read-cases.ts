import { zeroHash } from "viem";
import { stringify } from "../core/formats/json.ts";
import type { Catalog } from "../node/catalog/catalog.ts";
import { callerOf } from "../tasks/capabilities/caller.ts";
import type { Rig } from "./capabilities.ts";
import { directly } from "./entrances.ts";
import { submitted } from "./hiring-cases.ts";
import { bought, disputed, SKILL_FOR_SALE, sell } from "./service-cases.ts";
import { rewarded, sitting } from "./swarm-cases.ts";

type Inputs = Record<string, object[]>;

const SEARCHES: Inputs = {
  agent_search: [
    {},
    { text: "weather agent" },
    { text: "agent icelandic" },
    { text: "weather music" },
    { skill: "audit" },
    { minScore: 80 },
    { text: "agent", minLevel: 2 },
  ],
  agent_inspect: [{ agentId: "500" }],
  skill_search: [{ text: "probe" }, { minScore: 80 }],
  tender_search: [{ skill: "echo" }, { minRaters: 1 }],
  tender_inspect: [{ tokenId: "1" }],
  // By default it would give ten times the answer at ten times the size.
  evidence_export: [{ limit: 200 }],
};

async function serviceReads(rig: Rig): Promise<Inputs> {
  const from = await sell(rig, 1);
  const { assertionId } = await rig.invoke("measurement_publish", { from, to: "2100-01-01" });
  const { callId, caseId, request } = await disputed(rig);
  return {
    service_inspect: [{ callId }],
    service_order: [{ callId, request }],
    service_quote: [{ skill: SKILL_FOR_SALE, input: { text: "x" } }],
    service_result: [await bought(rig)],
    dispute_inspect: [{ caseId }],
    measurement_make: [{ from }],
    measurement_check: [{ assertionIds: [assertionId] }],
  };
}

async function judgingReads(rig: Rig): Promise<Inputs> {
  await rig.invoke("group_open", { group: ["swarms", "swarm-leading"] });
  const swarm = await rewarded(rig, 3);
  const [{ issueId }] = Object((await rig.invoke("ballot_list", await sitting(rig, 1))).ballots);
  const submission = await submitted(rig, 1000);
  return {
    swarm_inspect: [swarm],
    issue_inspect: [{ issueId }],
    submission_fetch: [submission],
    submission_check: [submission],
  };
}

async function memoryReads({ invoke }: Rig): Promise<Inputs> {
  const [space, conversation] = ["notes", "talk"];
  const claim = { kind: "claim", subject: "buyer", axis: "note", basis: "observed", text: "Paid", confidence: 1 };
  await invoke("memory_create", { space });
  await invoke("memory_record", { space, basedOn: 1, source: "bench", proposals: [claim] });
  await invoke("memory_message", { space, basedOn: 2, conversation, id: "first", role: "user", text: "Hello" });
  const id = /"id":"([^"]+)"/.exec(stringify(await invoke("memory_search", { space, text: "paid" })))?.[1];
  return {
    memory_status: [{ space }],
    memory_context: [{ space, query: "paid" }],
    memory_contradictions: [{ space }],
    memory_search: [{ space, text: "paid" }],
    memory_export: [{ space }],
    memory_pairs: [{ space }],
    memory_inspect: [{ space, id }],
    memory_lineage: [{ space, id }],
    memory_messages: [{ space, conversation }],
  };
}

async function recordReads(catalog: Catalog): Promise<Inputs> {
  const { address } = catalog.cell;
  const skill = "foga-probe";
  const { output, jobId, operations } = Object(await catalog.invoke("skill_mint", { skill }, callerOf({})));
  const { holdId } = Object(await catalog.invoke("lease_request", { holder: "key:guest", hours: 1 }, callerOf({})));
  return {
    skill_inspect: [{ tokenId: output.tokenId }],
    skill_describe: [{ skill }],
    identity_resolve: [{ address }],
    kya_check: [{ address }],
    standing_commitment: [{ schemeId: zeroHash }],
    job_status: [{ jobId }],
    operation_status: [{ operationId: operations[0].operationId }],
    hold_status: [{ holdId }],
    spec_read: [{ name: "policy" }],
  };
}

/** Makes what the reads of a served cell need, and gives their calls. A read that needs an input needs a line above. */
export async function readsOf(catalog: Catalog) {
  let count = 0;
  const rig: Rig = { cell: catalog.cell, scratch: "", invoke: directly(catalog), serial: () => ++count };
  const inputs: Inputs = {
    ...SEARCHES,
    ...(await serviceReads(rig)),
    ...(await judgingReads(rig)),
    ...(await memoryReads(rig)),
    ...(await recordReads(catalog)),
  };

  const reads = catalog.features
    .flatMap(({ capabilities = [] }) => capabilities)
    .filter(({ action }) => action === "read");
  return reads.flatMap(({ name, input: schema }) => {
    const given = inputs[name] ?? [{}];
    if (!schema.safeParse(given[0]).success) throw new Error(`${name} has no fitting input in bench/read-cases.ts.`);
    return given.map((input) => ({ name, input, label: given.length > 1 ? `${name} ${stringify(input)}` : name }));
  });
}
