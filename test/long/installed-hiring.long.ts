// Hiring as its users do it: with the `foga` command and real nodes. FOGA_BIN names another `foga` than this checkout's.
// All that goes round the command is the world outside: a token, a stranger who sends junk, and time.
import assert from "node:assert/strict";
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import hre from "hardhat";
import { createTestClient, getContract, http, parseEther, publicActions, walletActions } from "viem";
import { hardhat } from "viem/chains";
import { TaskTokenAbi } from "../../core/generated/abis/TaskToken.ts";
import { digestOf } from "../../core/packages/objects.ts";
import { deliverableOf } from "../../core/standards/tenders/deliverable.ts";
import { CHECKER, SKILL, writeFolder, writeSkill } from "../hiring/factoring.ts";
import { editFile } from "../support/cell.ts";
import { scratchDir } from "../support/files.ts";
import { freePort, startProcess } from "../support/project.ts";

const FOGA = realpathSync(process.env.FOGA_BIN ?? fileURLToPath(new URL("../../bin/foga.ts", import.meta.url)));
const REWARD = 5_000_000n;
const WINDOW = 3600;

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

describe("hiring through the foga command", function () {
  this.timeout(1_200_000);
  const root = scratchDir();
  const running = new Set();
  let rpc, client, stranger, dollar, tenders, buyer, seller, packageHash;

  const start = (args) => startProcess([FOGA, ...args], root, { FOGA_HOME: join(root, "home"), FOGA_RPC_URL: rpc });

  async function foga(...args) {
    const { code, stdout, stderr } = await start([...args, "--json"]).ended;
    assert.equal(code, 0, stdout + stderr);
    return JSON.parse(stdout);
  }

  /** Starts a command that keeps running, and gives the way to stop it. */
  async function keep(args, sign) {
    const { stop } = await start(args).ready(sign);
    running.add(stop);
    return () => running.delete(stop) && stop();
  }

  async function bear(name) {
    const [file, wallet] = [join(root, name, "cell.config.json"), join(root, `${name}-keys`)];
    const options = ["--cell", file, "--wallet", wallet];
    const listen = `127.0.0.1:${await freePort()}`;
    writeFolder(join(root, name), {});
    await foga("wallet", "new", "--wallet", wallet);
    await foga("cell", "new", "--name", name, "--world", join(root, "world.json"), "--rpc", rpc, ...options);
    await client.setBalance({ address: readJson(file).identity.owner, value: parseEther("1") });
    editFile(file, { runtime: { http: { listen } } });
    const { account } = await foga("cell", "init", ...options);
    return {
      account,
      setPolicy: (policy) => editFile(file, { policy }),
      cell: async (...args) => (await foga("cell", ...args, ...options)).output,
      node: (command) => keep(["node", command, ...options], "is served at"),
    };
  }

  before(async () => {
    const port = await freePort();
    rpc = `http://127.0.0.1:${port}`;
    await keep(["node", "--hostname", "127.0.0.1", "--port", String(port)], "Started HTTP");
    await foga("world", "deploy", "--network", "rpc", "--world", join(root, "world.json"));

    const transport = http(rpc);
    [stranger] = await createTestClient({ mode: "hardhat", transport }).extend(walletActions).getAddresses();
    client = createTestClient({ mode: "hardhat", chain: hardhat, account: stranger, transport })
      .extend(publicActions)
      .extend(walletActions);
    const { abi, bytecode } = await hre.artifacts.readArtifact("DollarToken");
    const { contractAddress } = await client.getTransactionReceipt({
      hash: await client.deployContract({ abi, bytecode }),
    });
    dollar = getContract({ abi, address: contractAddress, client });

    buyer = await bear("buyer");
    seller = await bear("seller");
    const { contracts } = readJson(join(root, "world.json"));
    tenders = getContract({ abi: TaskTokenAbi, address: contracts["8414/TaskToken"].address, client });

    await dollar.write.mint([buyer.account, 100n * REWARD]);
    buyer.setPolicy({
      tokens: { USD: { address: dollar.address, dailyValue: "100" } },
      budget: { dailyGasWei: "0.02 ETH" },
    });
    await buyer.cell("token_open", "--token", "USD");

    seller.setPolicy({
      tokens: { USD: { address: dollar.address, minReward: "1" } },
      tenders: { acceptance: [buyer.account] },
    });
    writeSkill(join(root, "seller", "skills"));
    ({ packageHash } = await seller.cell("skill_mint", "--skill", SKILL));
  });

  after(async () => {
    for (const stop of [...running].reverse()) await stop();
  });

  async function hire(input) {
    const task = {
      schema: "foga.hire/1",
      skill: SKILL,
      packageHash,
      input,
      reward: "5 USD",
      judgmentWindowSeconds: WINDOW,
    };
    const folder = writeFolder(scratchDir(), { "task.json": task, "check.js": CHECKER });
    return BigInt((await buyer.cell("hire", folder)).tokenId);
  }

  function sendJunk(tokenId) {
    const junk = Buffer.from(deliverableOf('{"factors":[1]}', stranger));
    return tenders.write.submitFulfillment([tokenId, digestOf(junk), `data:;base64,${junk.toString("base64")}`]);
  }

  async function becomes(status, tokenId, submissionId = 1n) {
    const statusNow = async () =>
      (await tenders.read.submissionCountOf([tokenId])) >= submissionId &&
      ["Pending", "Accepted", "Rejected"][(await tenders.read.submissionOf([tokenId, submissionId])).status];
    for (const deadline = Date.now() + 180_000; (await statusNow()) !== status; await sleep(250)) {
      assert.ok(
        Date.now() < deadline,
        `submission ${submissionId} to tender ${tokenId} is ${await statusNow()}, not ${status}`,
      );
    }
  }

  const earned = () => dollar.read.balanceOf([seller.account]);

  it("rejects junk in time, pays a good answer and claims against a silent judge, all unattended", async () => {
    const stopBuyer = await buyer.node("serve");
    const judged = await hire({ number: 91, padding: 100_000 });
    await sendJunk(judged);
    await becomes("Rejected", judged);

    const stopSeller = await seller.node("run");
    await becomes("Accepted", judged, 2n);
    assert.equal(await earned(), REWARD);

    await stopBuyer();
    const unjudged = await hire({ number: 221 });
    await becomes("Pending", unjudged);
    await client.increaseTime({ seconds: WINDOW + 1 });
    await client.mine({ blocks: 1 });
    await becomes("Accepted", unjudged);
    assert.equal(await earned(), 2n * REWARD);
    await stopSeller();
  });

  it("rejects while the buyer is suspended and its budget is spent (NODE-11)", async () => {
    const tokenId = await hire({ number: 323 });
    await buyer.cell("guardian_suspend", "--reason", "drill");
    buyer.setPolicy({ budget: { dailyGasWei: "1" } });

    await buyer.node("serve");
    await sendJunk(tokenId);
    await becomes("Rejected", tokenId);
  });
});
