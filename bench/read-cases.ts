import { stringify } from "../core/formats/json.ts";
import type { Catalog } from "../node/catalog/catalog.ts";
import { callerOf } from "../tasks/capabilities/caller.ts";
import type { Rig } from "./capabilities.ts";
import { sell } from "./service-cases.ts";
import { rewarded, sitting } from "./swarm-cases.ts";

export type Input = Record<string, string | number | string[]>;

/** Makes a swarm, a case and a sold call, and gives the reads of them. */
async function groupedReads(catalog: Catalog): Promise<Record<string, Input[]>> {
  let count = 0;
  async function invoke(name: string, input: object) {
    const answer = await catalog.invoke(name, input, callerOf({}));
    if (!("output" in answer)) throw new Error(`${name} was refused: ${stringify(answer)}`);
    return Object(answer.output);
  }
  const rig: Rig = { cell: catalog.cell, scratch: "", invoke, serial: () => ++count };

  const from = await sell(rig, 1);
  const { assertionId } = await invoke("measurement_publish", { from, to: "2100-01-01" });
  await invoke("group_open", { group: ["swarms", "swarm-leading"] });
  const swarm = await rewarded(rig, 3);
  const [{ issueId }] = (await invoke("ballot_list", await sitting(rig, 1))).ballots;
  return {
    swarm_inspect: [swarm],
    issue_inspect: [{ issueId }],
    service_inspect: [{ callId: "1" }],
    measurement_make: [{ from }],
    measurement_check: [{ assertionIds: [assertionId] }],
  };
}

/** The calls that L1 times. A read that needs no input is there by itself; any other needs a line here. */
export async function readsOf(catalog: Catalog) {
  const skill = "foga-probe";
  const minted = await catalog.invoke("skill_mint", { skill }, callerOf({}));
  if (!("output" in minted)) throw new Error(`skill_mint was refused: ${stringify(minted)}`);

  const { address } = catalog.cell;
  const inputs: Record<string, Input[]> = {
    ...(await groupedReads(catalog)),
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
    skill_inspect: [{ tokenId: Object(minted.output).tokenId }],
    skill_describe: [{ skill }],
    identity_resolve: [{ address }],
    kya_check: [{ address }],
    job_status: [{ jobId: String(minted.jobId) }],
    operation_status: [{ operationId: String(minted.operations?.[0]?.operationId) }],
    memory_status: [{ space: "cell" }],
    memory_context: [{ space: "cell", query: "tender" }],
    memory_contradictions: [{ space: "cell" }],
    memory_search: [{ space: "cell", text: "tender" }],
    spec_read: [{ name: "policy" }],
  };

  const reads = catalog.features
    .flatMap((feature) => feature.capabilities ?? [])
    .filter(({ action }) => action === "read");
  const cases = reads.flatMap(({ name, input: schema }) => {
    const given = inputs[name] ?? (schema.safeParse({}).success ? [{}] : []);
    return given.map((input) => ({ name, input, label: given.length > 1 ? `${name} ${stringify(input)}` : name }));
  });
  return { cases, lacking: reads.map(({ name }) => name).filter((name) => !cases.some((each) => each.name === name)) };
}
