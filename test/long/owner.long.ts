// An owner's worst week, by the manual's own commands: `npx mocha test/long/owner.long.ts`.
// The keys are on a laptop and the node on a server, and the chain does not say that it is for development.
import assert from "node:assert/strict";
import { copyFileSync, cpSync, globSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { numberToHex, parseEther, zeroHash } from "viem";
import { throughAccount } from "../../core/cell/batch.ts";
import { decodeRevert } from "../../core/chain/revert.ts";
import { readKeyFile } from "../../node/keys/key-file.ts";
import { injectWallet, press } from "../console/support.ts";
import { blocksOf, commandsOf } from "../docs/pages.ts";
import { openTerminal } from "../docs/terminal.ts";
import { assertRefusal, outputOf } from "../gates/market.ts";
import { launchBrowser } from "../support/browser.ts";
import { draftCell, editFile, serveProvider } from "../support/cell.ts";
import { send } from "../support/http.ts";
import { freePort } from "../support/project.ts";
import { until } from "../support/waiting.ts";

const RUNBOOK = "docs/runbook.md";
const GOVERNANCE = "docs/governance.md";
const PASSPHRASE = "correct horse";
/** In wei. The first is nearly all that a new cell pays unasked, and together they fit its daily budget. */
const PAYMENTS = { first: 9n * 10n ** 14n, second: 5n * 10n ** 14n, third: 4n * 10n ** 14n, forgotten: 10n ** 14n };

describe("an owner with only the manual", function () {
  this.timeout(300_000);
  this.bail(true);

  const laptop = openTerminal({ env: { FOGA_PASSPHRASE: PASSPHRASE } });
  const server = openTerminal();
  const [wallet, state, keyFile] = [join(laptop.home, ".foga/wallet"), `${server.home}/lib`, `${server.home}/key`];
  const keyOf = (name) => readKeyFile(join(wallet, `${name}.key`), name, PASSPHRASE);
  let chain, world, worldPath, rpc, miner, browser, page, browserWallet, url, node, apiKey, account;

  before(async () => {
    ({ chain, world, worldPath } = await draftCell());
    const notFound = { code: -32601, message: "Method not found" };
    rpc = await serveProvider({
      request: (call) =>
        /^(hardhat|evm)_/.test(call.method) ? Promise.reject(notFound) : chain.provider.request(call),
    });
    miner = setInterval(() => chain.rpc("evm_mine"), 400);
    url = `http://127.0.0.1:${await freePort()}`;
    browser = await launchBrowser();

    Object.assign(server.fill, {
      "sudo -u foga ": "",
      "-o foga ": "",
      "/var/lib/foga": state,
      "/var/backups/foga": server.home,
      "/etc/foga/operator.key": keyFile,
      "2027-01-03": "$(date +%F)",
    });
  });
  after(async () => {
    await browser?.close();
    await server.close();
    clearInterval(miner);
    rpc.close();
  });

  /** What systemd would do with the runbook's unit. */
  const unit = blocksOf(RUNBOOK).find(({ language }) => language === "ini").body;
  const service = () =>
    `${/FOGA_OPERATOR_KEY_FILE=\S+/.exec(unit)} ${/ExecStart=(.*)/.exec(unit)[1]} --listen ${new URL(url).host}`;
  const systemctl = {
    "systemctl start foga": async () => (node = await server.start(service(), "is served at")),
    "systemctl stop foga": () => node.stop(),
  };

  const ask = async (name, body) =>
    (await send(url, `/api/${name}`, { body, headers: { authorization: `Bearer ${apiKey}` } })).body;
  const order = { skill: "echo", packageHash: zeroHash, judgedBy: "person" };
  const pay = (jobId) => ask("tender_post", { ...order, input: { jobId }, reward: `${PAYMENTS[jobId]}`, jobId });
  const isDone = async (jobId) => outputOf(await ask("job_status", { jobId }))?.status === "done";
  const balance = () => chain.reader.balance(account.address);
  const holdIn = (text) => /\bh[0-9a-f]{12}\b/.exec(text)[0];

  /** The hold goes to the laptop as a file, and comes back as the command that the laptop prints. */
  async function approveFromLaptop(holdId) {
    const [show, sign, approve] = commandsOf(GOVERNANCE, "From another machine");
    server.fill[holdIn(show)] = holdId;
    await server.run(show);
    await laptop.run(`cp ${state}/hold.json .`);
    server.fill["0x…"] = /--signature (\w+)/.exec(await laptop.run(sign))[1];
    await server.run(approve);
  }

  it("bears a cell on the laptop, and moves it to the server", async () => {
    await laptop.run(commandsOf("docs/cells.md")[0]);
    await chain.rpc("hardhat_setBalance", (await keyOf("owner")).address, numberToHex(parseEther("0.1")));
    laptop.fill["https://cell.example/.well-known/foga-cell.json"] = `"${worldPath}"`;
    laptop.fill["https://your.endpoint"] = rpc.url;
    await laptop.run(`${commandsOf("docs/join.md")[1]} --no-serve`);

    const [folder] = globSync(`${laptop.home}/.foga/cells/*/*`);
    laptop.fill["NETWORK/NAME"] = `test/${basename(folder)}`;
    cpSync(folder, state, { recursive: true });
    copyFileSync(join(wallet, "operator.key"), keyFile);
    account = world.cell.account(JSON.parse(readFileSync(`${state}/cell.config.json`, "utf8")).identity.account);

    await server.run("cd /var/lib/foga");
    await systemctl["systemctl start foga"]();
    await server.run(commandsOf("docs/http.md").find((command) => command.startsWith("KEY=")));
    apiKey = (await server.run("echo $KEY")).trim();
  });

  it("approves a large payment in a terminal, and no cold key touches the server", async () => {
    const before = await balance();
    outputOf(await pay("first"));
    const { gate, holdId } = await pay("second");
    assert.deepEqual([gate, await balance()], ["held", before - PAYMENTS.first]);
    assert.equal(holdIn(await server.run(commandsOf(GOVERNANCE)[0])), holdId);

    await approveFromLaptop(holdId);
    await until(() => sleep(2000).then(() => isDone("second")));
    assert.equal(await balance(), before - PAYMENTS.first - PAYMENTS.second);
  });

  it("approves another in the console, with the guardian's key file in a browser wallet", async () => {
    page = await browser.newPage();
    browserWallet = await injectWallet(page, chain, await keyOf("guardian"));
    await page.goto(`${url}/console`);
    await press(page, "Sign in with a wallet");

    const [before, { holdId }] = [await balance(), await pay("third")];
    await page.locator(`[data-key=${holdId}]`).press("Enter");
    await press(page.getByRole("dialog"), "Approve");
    await page.getByRole("status").getByText(`The hold ${holdId} is released.`).waitFor();
    assert.equal(browserWallet.asked.at(-1).method, "eth_signTypedData_v4");
    assert.equal(await balance(), before - PAYMENTS.third);
  });

  it("stops the cell and replaces its operator, after which the stolen key can do nothing", async () => {
    const stolen = await keyOf("operator");
    async function fateOf(call) {
      const { to, data } = throughAccount(account.address, { call });
      return chain.rpc("eth_call", { from: stolen.address, to, data }, "latest").then(
        () => "works",
        (error) => decodeRevert(error.data).error,
      );
    }
    const thiefs = [account.call("topUpOperator", [1n]), world.liveness.registry.call("heartbeat", [])];
    const fates = () => Promise.all(thiefs.map(fateOf));
    assert.deepEqual(await fates(), ["works", "works"]);

    const [enter, suspend, newKey, rotate, resume] = commandsOf(RUNBOOK, "A stolen operator key");
    await laptop.run(enter);
    await laptop.run(suspend);
    assert.deepEqual(await fates(), ["BindingNotSatisfied", "BindingNotSatisfied"]);
    await page.getByRole("banner").getByText("Stopped").waitFor();
    assertRefusal(await ask("aid_heartbeat", {}), "safety", /Suspended/, { passing: true });

    const [, operator] = /operator_rotate --operator (\w+)/.exec(await laptop.run(newKey));
    laptop.fill["0xNEW"] = operator;
    await laptop.run(rotate);
    await laptop.run(resume);
    assert.deepEqual(await fates(), ["NotOperatorOrOwner", "NotOperatorOrOwner"]);
    assertRefusal(await ask("aid_heartbeat", {}), "wallet", /no longer the cell's operator/);

    copyFileSync(join(wallet, "operator.key"), keyFile);
    const { identity } = JSON.parse(readFileSync(`${state}/cell.config.json`, "utf8"));
    editFile(`${state}/cell.config.json`, { identity: { ...identity, operator } });
    await systemctl["systemctl stop foga"]();
    await systemctl["systemctl start foga"]();
    const [{ txHash }] = (await ask("aid_heartbeat", {})).operations;
    assert.equal((await chain.rpc("eth_getTransactionByHash", txHash)).from, operator.toLowerCase());
  });

  it("loses the store and restores it, and nothing works or is paid again without the owner's word", async () => {
    const leaseId = holdIn(await server.run(commandsOf(GOVERNANCE, "Leases")[0]));
    await approveFromLaptop(leaseId);
    const { holdId: waiting } = await ask("lease_request", { capabilities: ["tender_fund"] });
    await server.follow(RUNBOOK, "Backup");

    outputOf(await pay("forgotten"));
    const paid = await balance();
    await node.stop();
    for (const path of globSync(`${state}/cell.sqlite*`)) rmSync(path, { recursive: true });
    assert.match((await server.attempt(service())).stderr, /The store does not know this cell's birth/);

    await server.run("cd");
    let printed = "";
    for (const command of commandsOf(RUNBOOK, "Restore"))
      printed += await (systemctl[command]?.() ?? server.run(command));
    assert.ok(printed.includes(`Leases revoked: ${leaseId}\nHolds withdrawn: ${waiting}\n`), printed);
    const asAgent = { headers: { authorization: `Bearer ${apiKey}` } };
    assert.equal((await send(url, "/api/lease_list", asAgent)).status, 401);

    await approveFromLaptop(/hold approve (\w+)/.exec(printed)[1]);
    assert.equal((await pay("second")).idempotent, true);
    assertRefusal(await pay("forgotten"), "lease", /revoked/);

    await approveFromLaptop(holdIn(await server.run(commandsOf(GOVERNANCE, "Leases")[0])));
    assertRefusal(await pay("forgotten"), "held", /It may repeat 0x/, { passing: true });
    assert.equal(await balance(), paid);
  });
});
