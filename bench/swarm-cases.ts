import { type Hex, numberToHex, parseEther, zeroHash } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import type { Call } from "../core/chain/call.ts";
import { sha256Text } from "../core/formats/json.ts";
import { termId, WORKER } from "../core/standards/swarms/identifiers.ts";
import type { Case, Rig } from "./capabilities.ts";
import { configure } from "./cell.ts";

const GROUPS = ["swarms", "swarm-leading", "decisions"];

const newKeys = (length: number) => Array.from({ length }, () => privateKeyToAccount(generatePrivateKey()));

async function sendAs({ cell, serial }: Rig, account: ReturnType<typeof privateKeyToAccount>, call: Call) {
  await cell.chain.request("hardhat_setBalance", account.address, numberToHex(parseEther("1")));
  await cell.sender.send({ keys: [`bench-swarm-${serial()}`], account, call });
}

async function openGroups({ cell, invoke }: Rig): Promise<void> {
  if (!cell.config.groups.includes("swarm-leading")) await invoke("group_open", { group: GROUPS });
}

async function posted(rig: Rig, judging: object): Promise<string> {
  await openGroups(rig);
  const task = { skill: "report", packageHash: zeroHash, input: { serial: rig.serial() }, reward: "0.01 ETH" };
  return String((await rig.invoke("tender_post", { ...task, ...judging })).tokenId);
}

/** A tender that one key judges, and the request that forms a swarm of this size for it. */
async function forming(rig: Rig, size: number) {
  const judge = privateKeyToAccount(generatePrivateKey());
  const others = newKeys(size - 1);
  await configure(rig.cell, "policy.tenders.acceptance", [...rig.cell.config.policy.tenders.acceptance, judge.address]);
  const tokenId = await posted(rig, { judgedBy: "person", judge: judge.address });
  return { judge, others, request: { tokenId, members: others.map(({ address }) => ({ account: address })) } };
}

/** A swarm whose work has been accepted. */
export async function rewarded(rig: Rig, size: number) {
  const { swarms, tenders } = rig.cell.world;
  const { judge, others, request } = await forming(rig, size);
  const swarmId = (await rig.invoke("swarm_form", request)).swarmId as Hex;
  const { charterHash } = await swarms.registry.read("getSwarm", [swarmId]);
  for (const member of others) {
    await sendAs(rig, member, swarms.registry.call("applyToJoin", [swarmId, termId(WORKER), charterHash]));
  }
  await rig.invoke("swarm_submit", { swarmId, answer: "done" });
  await sendAs(rig, judge, tenders.token.call("acceptFulfillment", [BigInt(request.tokenId), 1n]));
  await rig.cell.follower.catchUp();
  return { swarmId };
}

/** A council of one that is this cell, with this many cases before it. */
export async function sitting(rig: Rig, cases: number) {
  await openGroups(rig);
  const council = { judges: [rig.cell.address], jobId: `council-${rig.serial()}` };
  const { adapter } = await rig.invoke("council_form", council);
  for (const worker of newKeys(cases)) {
    const tokenId = await posted(rig, { judgedBy: "council", judge: adapter });
    await sendAs(
      rig,
      worker,
      rig.cell.world.tenders.token.call("submitFulfillment", [BigInt(tokenId), sha256Text("done"), ""]),
    );
    await rig.invoke("case_open", { tokenId, submissionId: "1" });
  }
  await rig.cell.follower.catchUp();
  return { consumer: adapter };
}

export const SWARM_CASES: readonly Case[] = [
  {
    work: "swarm_form",
    size: [3, "members"],
    async prepare(rig, size) {
      const { request } = await forming(rig, size);
      return () => rig.invoke("swarm_form", request);
    },
  },
  {
    work: "swarm_share and swarm_inspect",
    size: [3, "members"],
    async prepare(rig, size) {
      const input = await rewarded(rig, size);
      return () => rig.invoke("swarm_share", input).then(() => rig.invoke("swarm_inspect", input));
    },
  },
  {
    work: "council_form",
    size: [3, "judges"],
    async prepare(rig, size) {
      await openGroups(rig);
      const judges = newKeys(size).map(({ address }) => address);
      return () => rig.invoke("council_form", { judges });
    },
  },
  {
    work: "ballot_list",
    size: [2, "ballots"],
    async prepare(rig, size) {
      const input = await sitting(rig, size);
      return () => rig.invoke("ballot_list", input);
    },
  },
];
