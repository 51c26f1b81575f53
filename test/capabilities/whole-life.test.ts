import assert from "node:assert/strict";
import { join } from "node:path";
import { parseEther, zeroHash } from "viem";
import { mnemonicToAccount } from "viem/accounts";
import { bareActor } from "../../core/chain/actor.ts";
import { openChain } from "../../core/chain/chain.ts";
import { DEVELOPMENT_PHRASE } from "../../core/chain/keys.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { createQuickJsExecutor } from "../../core/sandbox/quickjs.ts";
import { SAMPLE_FILING, SHIPPED_INPUTS_DIR } from "../../core/sandbox/shipped.ts";
import { createSender } from "../../core/sender/sender.ts";
import { openStore } from "../../core/store/store.ts";
import { readBook } from "../../core/world/book.ts";
import { connectWorld } from "../../core/world/world.ts";
import { shippedPackage } from "../../features/skills/shipped.ts";
import { endpointAt } from "../../node/endpoints.ts";
import { scratchDir } from "../support/files.ts";
import { scratchProject } from "../support/project.ts";

const REWARD = parseEther("0.001");
const [PROBE, EXTRACT] = ["foga-probe", "finch-extract-verify"];

/** A stranger with a key and a store of its own, who works out each answer for itself. */
async function startDemander({ url, root }) {
  const chain = await openChain({ endpoints: [endpointAt(url)] });
  const world = connectWorld(await readBook(join(root, "deployments/localhost.json")), chain.reader);
  const store = await openStore(join(scratchDir(), "demander.sqlite"));
  const key = mnemonicToAccount(DEVELOPMENT_PHRASE, { addressIndex: 7 });
  const actor = bareActor(createSender({ chain, store: store.cell("demander") }).signer(key));
  const executor = createQuickJsExecutor();

  async function post(name, skill, input, { task, ...changes } = {}) {
    const files = await shippedPackage(skill);
    const { answer } = await executor.run(files, { input, grants: { chain: world, inputDir: SHIPPED_INPUTS_DIR } });
    const offer = {
      task: { skill, packageHash: files.packageHash, input, ...task },
      acceptance: { answerHash: sha256Text(answer) },
      reward: REWARD,
      settleBy: (await chain.now()) + 86_400n,
      ...changes,
    };
    return String((await runFlow(name, postTender(actor, world, offer))).tokenId);
  }
  return { chain, world, actor, post, close: store.close };
}

describe("a cell's whole life, through the command line alone (LD-11, NODE-46)", function () {
  this.timeout(600_000);
  const env = { FOGA_HOME: scratchDir() };
  let project;
  let node;
  let demander;
  let account;
  let operator;
  let first;

  async function foga(args, expectedCode = 0) {
    const { code, stdout, stderr } = await project.hardhat([...args, "--json"], env);
    assert.equal(code, expectedCode, stdout + stderr);
    return JSON.parse(stdout);
  }
  const cell = async (...args) => (await foga(["cell", ...args])).output;
  const refusal = (...args) => foga(["cell", ...args], 2);
  const sentByOperator = async () => Number(await project.rpc("eth_getTransactionCount", operator, "pending"));
  const balance = async (address) => BigInt(await project.rpc("eth_getBalance", address, "latest"));
  const postProbe = async (name) =>
    demander.post(name, PROBE, { subject: account, block: Number(await demander.chain.pin.poll()) - 3 });
  const postExtraction = (name, changes) => demander.post(name, EXTRACT, { document: SAMPLE_FILING }, changes);

  /** Runs the skill and submits its result, and sees the reward arrive. */
  async function take(skill, tokenId) {
    const before = await balance(account);
    const { resultHash } = await cell("skill_run", "--skill", skill, "--token-id", tokenId);
    const answer = await foga(["cell", "tender_submit", "--token-id", tokenId, "--result-hash", resultHash]);
    assert.deepEqual([answer.output.status, (await balance(account)) - before], ["Accepted", REWARD]);
    return { tokenId, resultHash, answer };
  }

  before(async () => {
    project = await scratchProject();
    node = await project.startNode();
    const deploy = ["ignition", "deploy", "ignition/modules/World.ts", "--network", "localhost"];
    const [deployed, wallet] = await Promise.all([project.hardhat(deploy), foga(["wallet", "new"])]);
    assert.equal(deployed.code, 0, deployed.stderr);
    operator = wallet.addresses.operator;
    demander = await startDemander(project);
  });

  after(async () => {
    await demander?.close();
    await node?.stop();
  });

  it("is born without the genesis, and offers both skills", async () => {
    await foga(["cell", "new", "--world", "deployments/localhost.json", "--rpc", project.url]);
    ({ account } = await foga(["cell", "init"]));
    for (const skill of [PROBE, EXTRACT]) assert.equal((await cell("skill_mint", "--skill", skill)).offered, true);
  });

  it("is paid for a probe and for an extraction (cases a and b)", async () => {
    first = await take(PROBE, await postProbe("a"));
    await take(EXTRACT, await postExtraction("b"));
  });

  it("answers a repeat with the same transaction, and an altered one with a conflict", async () => {
    const { tokenId, resultHash, answer } = first;
    const again = ["tender_submit", "--token-id", tokenId, "--job-id", answer.jobId, "--result-hash"];
    const sent = await sentByOperator();
    const [repeated, altered] = await Promise.all([foga(["cell", ...again, resultHash]), refusal(...again, zeroHash)]);
    assert.deepEqual([repeated.idempotent, repeated.output, altered.gate], [true, answer.output, "conflict"]);
    assert.equal(await sentByOperator(), sent);
  });

  it("refuses an unknown skill, a low reward, a near deadline, a partial judge and its own dear mint (cases c, d, d2, e and g)", async () => {
    const tenders = [
      await postExtraction("c", { task: { skill: "foga-oracle" } }),
      await postExtraction("d", { reward: parseEther("0.00001") }),
      await postExtraction("d2", { submitBy: (await demander.chain.now()) + 500n }),
      await postExtraction("e", { acceptance: { judge: demander.actor.address } }),
    ];
    const mint = {
      skill: EXTRACT,
      packageHash: sha256Text("g"),
      input: {},
      answerHash: sha256Text("g"),
      submitIn: 3600,
      settleIn: 7200,
    };
    const sent = await sentByOperator();
    const answers = await Promise.all([
      ...tenders.map((tokenId) => refusal("tender_precheck", "--token-id", tokenId)),
      refusal("tender_mint", "--args", JSON.stringify(mint), "--reward-wei", "0.005 ETH"),
    ]);
    assert.deepEqual(
      answers.map(({ gate }) => gate),
      ["skill", "policy", "policy", "verifier", "budget"],
    );
    assert.equal(await sentByOperator(), sent);
  });

  it("refuses a tender while it is suspended, and takes it after the resume (case f)", async () => {
    await cell("guardian_suspend", "--reason", "drill");
    const tokenId = await postProbe("f");
    assert.partialDeepStrictEqual(await refusal("tender_precheck", "--token-id", tokenId), {
      gate: "safety",
      passing: true,
    });
    await cell("guardian_resume", "--reason", "drill");
    await take(PROBE, tokenId);
  });

  it("builds a call that a stranger signs", async () => {
    const { actor, world } = demander;
    const tokenId = await postExtraction("built");
    const funding = ["--token-id", tokenId, "--amount-wei", "0.001 ETH", "--as", actor.address, "--mode", "build"];
    const { as, calls } = await foga(["cell", "tender_fund", ...funding]);
    assert.deepEqual([as, calls.length], [actor.address, 1]);

    await actor.send("signed", { fund: { ...calls[0], value: BigInt(calls[0].value), links: [] } });
    assert.equal(await world.tenders.token.read("escrowBalanceOf", [BigInt(tokenId)]), 2n * REWARD);
  });

  it("migrates to a new account, with its agent and its skills", async () => {
    await foga(["cell", "migrate", "--to", "next.config.json"]);
    const [next, old] = await Promise.all([
      cell("cell_status", "--cell", "next.config.json"),
      cell("identity_resolve", "--cell", "next.config.json", "--address", account),
    ]);
    assert.deepEqual(
      [next.agentId, next.liveness[0].state, next.skills.map(({ name }) => name)],
      ["0", "ACTIVE", [PROBE, EXTRACT]],
    );
    assert.deepEqual(
      [old.liveness[0].state, old.liveness[0].successor, await balance(account)],
      ["RETIRED", next.account, 0n],
    );
  });
});
