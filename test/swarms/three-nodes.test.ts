import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { parseEther, zeroHash } from "viem";
import { apiKeys } from "../../node/access/keys.ts";
import { outputOf } from "../gates/market.ts";
import { SKILL, writeSkill } from "../hiring/factoring.ts";
import { bindCourt } from "../services/support.ts";
import { editFile, startCell } from "../support/cell.ts";
import { scratchFoga } from "../support/foga.ts";
import { send } from "../support/http.ts";
import { ANSWER, APPEAL, ask, VOTE, WINDOW } from "./team.ts";

const REWARD = parseEther("0.001");

async function eventually(look) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(100)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail(`It never came about: ${look}`);
}

describe("three nodes", () => {
  const running = [];
  let buyer;
  let [lead, ann, bob] = [];
  let council;
  let judges;

  /** A cell with a new cell's budgets. Its owner opens the groups, and from then on it is reached over HTTP alone. */
  async function startNode(name, group, rpc) {
    const runtime = { pollSeconds: 0.2, http: { rateLimitPerMinute: 100_000 } };
    const config = { presence: { name }, runtime, policy: { tenders: { acceptance: [council.adapter] } } };
    const rig = await startCell({ on: buyer, config });
    const as = `Bearer ${await apiKeys(rig.cell.store).create({ id: "agent", visibility: "operator" })}`;
    await rig.close();
    editFile(rig.configPath, { rpc });

    return async () => {
      const foga = scratchFoga();
      const opening = ["cell", "group_open", "--cell", rig.configPath, "--group", group.join(",")];
      const { code, stderr } = await foga.run(opening, { FOGA_OWNER_KEY: rig.privateKeys.owner });
      assert.equal(code, 0, stderr);

      const args = ["node", "serve", "--cell", rig.configPath, "--listen", "127.0.0.1:0", "--json"];
      const node = await foga.start(args, { FOGA_OPERATOR_KEY: rig.privateKeys.operator }).ready("\n");
      running.push(node);
      const { url, account } = JSON.parse(node.output.stdout);
      return {
        account,
        skillsDir: rig.cell.config.skills.dir,
        call: async (tool, body = {}) => outputOf((await send(url, `/api/${tool}`, { as, body })).body),
      };
    };
  }

  before(async () => {
    buyer = await startCell();
    judges = buyer.chain.wallets.slice(1, 4);
    await ask(buyer, "group_open", { group: ["decisions"] });
    const timing = { voteSeconds: Number(VOTE), appealSeconds: Number(APPEAL) };
    council = await ask(buyer, "council_form", { judges: judges.map(({ address }) => address), ...timing });

    const rpc = await buyer.serveRpc();
    const starts = [
      await startNode("Lead", ["swarms", "swarm-leading", "peers"], rpc),
      await startNode("Ann", ["swarms", "services"], rpc),
      await startNode("Bob", ["swarms", "services"], rpc),
    ];
    [lead, ann, bob] = await Promise.all(starts.map((start) => start()));
  });

  after(async () => {
    await Promise.all(running.map((node) => node.stop()));
    await buyer.close();
  });

  const skip = async (seconds) => buyer.chain.mineAt((await buyer.chain.now()) + seconds);

  it("find each other, form a swarm, earn a tender that a council judges, and share it", async () => {
    const task = { skill: "report", packageHash: zeroHash, input: {}, reward: String(REWARD) };
    const judging = { judgedBy: "council", judge: council.adapter, judgmentWindowSeconds: Number(WINDOW) };
    await ask(buyer, "tender_post", { ...task, ...judging });

    const { tokenId } = await eventually(async () => (await lead.call("tender_list")).tenders[0]);
    const found = async (text) => ({ account: (await lead.call("agent_search", { text })).agents[0].wallet });
    const members = [await found("Ann"), await found("Bob")];
    await lead.call("swarm_form", { tokenId, members, weight: 2, terms: "Ann extracts, and Bob checks." });

    let swarmId;
    for (const member of [ann, bob]) {
      ({ swarmId } = await eventually(async () => (await member.call("swarm_list")).swarms[0]));
      const { charterHash } = await member.call("swarm_inspect", { swarmId });
      assert.equal((await member.call("swarm_join", { swarmId, charterHash })).status, "ACTIVE");
    }
    await lead.call("swarm_submit", { swarmId, answer: ANSWER });

    // The buyer runs no node, so the lead's opens the case, and takes it to its end once the judges have voted.
    const { registry } = buyer.world.decisions;
    const first = async (event) =>
      (await eventually(async () => (await registry.scan(event, { fromBlock: 0n }))[0])).args;
    await skip(601n);
    const { issueId } = await first("IssueFiled");
    for (const judge of judges.slice(0, 2)) await judge.do(registry.call("castBallot", [issueId, 1, 0, true]));
    await first("RoundSettled");
    await skip(APPEAL + 1n);
    await eventually(async () => (await bob.call("swarm_inspect", { swarmId })).state === "DISSOLVED");

    const incomeOf = (node) => eventually(async () => Number((await node.call("earnings_report")).totals[0]?.income));
    assert.deepEqual(await Promise.all([lead, ann, bob].map(incomeOf)), [5e14, 2.5e14, 2.5e14]);
  });

  it("take a dispute between two of them to a refund", async () => {
    await bindCourt(buyer, council.policyId);
    writeSkill(ann.skillsDir);
    await ann.call("skill_mint", { skill: SKILL, priceEth: "0.001" });
    await eventually(async () => (await bob.call("skill_list", { holder: ann.account })).skills.length > 0);

    const order = { provider: ann.account, skill: SKILL, input: { number: 91 }, maxPrice: "0.001 ETH" };
    const { callId } = await bob.call("service_call", order);
    const answer = await eventually(async () => (await bob.call("service_result", { callId })).answer);
    assert.deepEqual(JSON.parse(answer).factors, [7, 13]);
    await eventually(async () => (await bob.call("service_inspect", { callId })).state === "Held");

    const { caseId, issueId } = await bob.call("dispute_file", { callId, complaint: "quality" });
    await bob.call("dispute_add_evidence", { caseId, statement: "The notes are empty.", disclose: true });

    // The judges find for Bob, whose node then turns every crank.
    const { registry } = buyer.world.decisions;
    for (const judge of judges.slice(0, 2)) await judge.do(registry.call("castBallot", [issueId, 1, 0, false]));
    await eventually(async () => (await registry.scan("RoundSettled", { args: { issueId }, fromBlock: 0n }))[0]);
    await skip(APPEAL + 1n);
    await eventually(async () => (await bob.call("dispute_inspect", { caseId })).state === "Provisional");
    await skip(61n);

    await eventually(async () => (await bob.call("earnings_report")).totals[0].refund === String(REWARD));
    await eventually(async () => (await bob.call("service_list")).balance === "0");
    await eventually(async () => (await ann.call("service_inspect", { callId })).state === "Refunded");
  });
});
