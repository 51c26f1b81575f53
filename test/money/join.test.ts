import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { parseEther } from "viem";
import { transfer } from "../../core/chain/call.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { CHAINS } from "../../core/net/chains.ts";
import { readBook } from "../../core/world/book.ts";
import { shippedAddresses, shippedBook } from "../../core/world/shipped.ts";
import { joinCommand } from "../../features/documents/join-command.ts";
import { findHeld } from "../../features/skills/held.ts";
import { setIdentityField } from "../../node/config-file.ts";
import { keptAs } from "../../node/keys/wallet.ts";
import { publicEndpoint, urlInEnvironment } from "../../tasks/join/endpoint.ts";
import { claimFolder } from "../../tasks/join/folder.ts";
import { awaitFunds } from "../../tasks/join/funding.ts";
import { readOptions } from "../../tasks/join/options.ts";
import { setUp } from "../../tasks/join/set-up.ts";
import networkHooks from "../../tasks/networks/network-hooks.ts";
import { bookPathOf } from "../../tasks/world/source.ts";
import { outputOf } from "../gates/market.ts";
import { serveProvider, startCell } from "../support/cell.ts";
import { scratchFoga } from "../support/foga.ts";
import { until } from "../support/waiting.ts";

const SEPOLIA = 11_155_111;
const SKILL = "finch-extract-verify";

describe("join", () => {
  const foga = scratchFoga();
  const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
  const pages = {};
  const site = createServer(({ url }, response) => response.writeHead(url in pages ? 200 : 404).end(pages[url]));
  const at = (path) => `http://127.0.0.1:${site.address().port}${path}`;
  const { FOGA_HOME } = process.env;
  let stranger;
  let rpc;
  let miner;
  let running;
  let confirmsAtOnce = false;

  before(async () => {
    stranger = await startCell();
    pages["/world.json"] = JSON.stringify(stranger.book);
    await once(site.listen(0, "127.0.0.1"), "listening");
    // A chain that does not say it is for development gives no ether away, and its blocks come by themselves.
    const { provider } = stranger.chain;
    rpc = await serveProvider({
      async request(call) {
        if (/^(hardhat|evm)_/.test(call.method)) return Promise.reject({ code: -32601, message: "Method not found" });
        if (confirmsAtOnce && call.method === "eth_blockNumber") await stranger.chain.rpc("evm_mine");
        return provider.request(call);
      },
    });
    miner = setInterval(() => stranger.chain.rpc("evm_mine"), 400);
    process.env.FOGA_HOME = foga.home;
  });
  after(async () => {
    if (FOGA_HOME === undefined) delete process.env.FOGA_HOME;
    else process.env.FOGA_HOME = FOGA_HOME;
    await running?.stop();
    clearInterval(miner);
    rpc.close();
    site.close().closeAllConnections();
    await stranger.close();
  });

  describe("from nothing to a cell that earns", function () {
    // Each transaction waits for a confirmation, at a public chain's pace.
    this.timeout(400_000);
    const command = (...more) => ["join", "--world", at("/world.json"), ...more];
    const secret = { FOGA_PASSPHRASE: "a long passphrase" };
    const sentBy = async (address) => Number(await stranger.chain.rpc("eth_getTransactionCount", address, "pending"));
    let keys;
    let dir;
    let started;

    it("sends nothing until the owner holds 0.03 ETH, whose key it has encrypted (NODE-40, NODE-42)", async () => {
      const { code, stdout, stderr } = await foga.run(command("--rpc", rpc.url, "--no-wait"), secret);
      assert.equal(code, 1, stderr);
      keys = readJson(foga.home, "wallet/wallet.json").addresses;
      assert.match(stdout, new RegExp(`Send +0.03 ETH or more, on chain 31337\\n +To +${keys.owner}`));
      assert.match(stderr, new RegExp(`SHA-256 is ${hash("sha256", pages["/world.json"])}.*\\nThe owner holds 0 ETH`));
      assert.deepEqual([await sentBy(keys.owner), await keptAs(join(foga.home, "wallet"), "owner")], [0, "encrypted"]);
    });

    it("keeps the cell in a folder of its own, with its world, skills and record (NODE-41)", () => {
      dir = join(foga.home, "cells/test", `cell-${keys.owner.slice(2, 6).toLowerCase()}`);
      assert.deepEqual(readdirSync(dir).sort(), ["cell.config.json", "inputs", "join.json", "skills", "world.json"]);
      const { world, worldSource, policy } = readJson(dir, "cell.config.json");
      assert.deepEqual([world, worldSource, policy.budget.dailyGasWei], ["world.json", at("/world.json"), "0.02 ETH"]);
    });

    it("goes on after being killed in the birth and in the minting, within its gas cap and rid of the owner's key (NODE-38, FF-23)", async () => {
      delete pages["/world.json"];
      await stranger.chain.wallets[5].do(transfer(keys.owner, parseEther("0.04")));
      for (const [step, key] of [
        ["Creating the account", keys.owner],
        ["Minting", keys.operator],
      ]) {
        const { pid, ready } = foga.start(command("--listen", "127.0.0.1:0"), secret);
        const run = await ready(step);
        // Only a new program loses the environment that a process began with, and so its heap.
        if (process.platform === "linux") {
          const hasPassphrase = readFileSync(`/proc/${pid}/environ`, "utf8").includes(secret.FOGA_PASSPHRASE);
          assert.equal(hasPassphrase, key === keys.owner);
        }
        const before = await sentBy(key);
        await until(async () => (await sentBy(key)) > (key === keys.owner ? Math.min(before, 1) : 0));
        assert.equal((await run.stop()).code, null);
      }

      // Only the kills needed the pauses between transactions.
      confirmsAtOnce = true;
      // The owner's key is no longer needed, so neither is its passphrase.
      running = await foga.start(command("--listen", "127.0.0.1:0", "--json")).ready("\n");
      started = JSON.parse(running.output.stdout);
      const { skills } = outputOf(await stranger.invoke("skill_list", { holder: started.card.identity.account }));
      assert.deepEqual(skills.map(({ name }) => name).sort(), [SKILL, "foga-probe"]);
      assert.equal(await stranger.world.identity.registry.read("balanceOf", [started.card.identity.account]), 1n);
    });

    it("is paid for a stranger's tender, with only the chain between them (NODE-43)", async () => {
      const { identity, skills } = started.card;
      const { packageHash } = skills.find(({ id }) => id === SKILL);
      const input = { document: "sample-filing.txt" };
      outputOf(await stranger.invoke("skill_mint", { skill: SKILL }));
      const { answerHash } = outputOf(await stranger.invoke("skill_run", { skill: SKILL, input }));

      const { chain, world } = stranger;
      const [before, reward] = [await chain.reader.balance(identity.account), parseEther("0.005")];
      const offer = {
        task: { skill: SKILL, packageHash, input },
        acceptance: { answerHash },
        reward,
        settleBy: (await chain.now()) + 86_400n,
      };
      const { tokenId } = await runFlow("", postTender(chain.wallets[5].actor, world, offer));
      const accepted = () => world.tenders.token.scan("FulfillmentAccepted", { fromBlock: 0n, args: { tokenId } });
      await until(async () => (await accepted()).length > 0);
      const [{ args }] = await accepted();
      assert.deepEqual([args.fulfiller, args.reward], [identity.account, reward]);
      assert.ok((await chain.reader.balance(identity.account)) > before);
    });

    it("gives clients a key that works and is never printed, and restarts without sending (NODE-38)", async () => {
      const [key] = /foga\.join\.[\w-]+/.exec(readFileSync(started.connect, "utf8"));
      const answer = await fetch(`${started.url}/api/operation_list`, { headers: { authorization: `Bearer ${key}` } });
      assert.equal(answer.status, 200);
      const { code, stdout, stderr } = await running.stop();
      running = undefined;
      assert.deepEqual([code, (stdout + stderr).includes(key)], [0, false]);

      const sent = await sentBy(keys.operator);
      const again = await foga.run(command("--no-serve"));
      assert.deepEqual([again.code, await sentBy(keys.operator)], [0, sent], again.stderr);
    });

    it("tells clients the network, where the cell's file has no endpoint", async () => {
      const { rpc: _, ...file } = readJson(dir, "cell.config.json");
      writeFileSync(join(dir, "cell.config.json"), JSON.stringify(file));
      const { code, stderr } = await foga.run(command("--no-serve", "--network", "rpc"), { FOGA_RPC_URL: rpc.url });
      assert.equal(code, 0, stderr);
      assert.match(readFileSync(started.connect, "utf8"), /"--network",\s*"rpc".*cell earnings .* --network rpc/s);
    });

    it("never gives a folder to another world, nor one key to two cells (NODE-41)", async () => {
      const claim = { book: stranger.book, name: started.card.name, source: "elsewhere", operator: keys.operator };
      assert.equal((await claimFolder(claim)).dir, dir);
      await assert.rejects(claimFolder({ ...claim, book: { ...claim.book, worldId: "other" } }), {
        message: /holds a cell of another world/,
      });
      await assert.rejects(claimFolder({ ...claim, name: "second" }), { message: /two nodes cannot share a key/ });

      const rotated = stranger.keys.operator.address;
      await setIdentityField(join(dir, "cell.config.json"), "operator", rotated);
      await assert.rejects(claimFolder({ ...claim, name: "second", operator: rotated }), {
        message: /two nodes cannot share a key/,
      });
    });
  });

  it("waits for ether, and shows a known chain's faucets and explorer meanwhile (NODE-40)", async () => {
    const { address } = stranger.keys.guardian;
    const lines = [];
    const terminal = {
      line(...parts) {
        lines.push(parts.join(""));
        if (/^Waiting/.test(lines.at(-1))) stranger.chain.wallets[5].do(transfer(address, parseEther("2")));
      },
    };
    const chain = { ...stranger.cell.chain, id: SEPOLIA };
    await awaitFunds(terminal, chain, { address, needed: parseEther("2") }, { everyMs: 10, forMs: 3_600_000 });
    assert.match(lines.join("\n"), new RegExp(`Faucet +https.*etherscan.io/address/${address}.*now holds 2`, "s"));
  });

  it("takes the chain's variable, then FOGA_RPC_URL, and announces a public endpoint (NODE-39)", () => {
    assert.equal(urlInEnvironment(SEPOLIA, { SEPOLIA_RPC_URL: "own", FOGA_RPC_URL: "any" }), "own");
    assert.equal(urlInEnvironment(SEPOLIA, { SEPOLIA_RPC_URL: " ", FOGA_RPC_URL: "any" }), "any");
    assert.equal(urlInEnvironment(1, { SEPOLIA_RPC_URL: "own" }), undefined);

    const said = [];
    const url = publicEndpoint(SEPOLIA, (line) => said.push(line));
    assert.ok(said[0].includes(url) && said[0].includes("SEPOLIA_RPC_URL"));
    assert.throws(() => publicEndpoint(5, assert.fail), { message: "No endpoint is known for chain 5." });
  });

  it("announces a public endpoint also when --network falls back to it (NODE-39)", async () => {
    async function saidOn(url) {
      const connection = { networkName: "sepolia", networkConfig: { type: "http", url: { get: async () => url } } };
      const [{ newConnection }, { error }, said] = [await networkHooks(), console, []];
      console.error = (line) => said.push(line);
      await newConnection({ globalOptions: {} }, async () => connection).finally(() => (console.error = error));
      return said;
    }
    const [shared] = CHAINS[0].endpoints;
    assert.deepEqual(
      [await saidOn(shared), await saidOn(rpc.url)],
      [[`Using the public endpoint ${shared}. Set SEPOLIA_RPC_URL to use one of your own.`], []],
    );
  });

  it("has a world for Sepolia, and a template for each other chain of its table (NODE-39)", () => {
    for (const { chainId } of CHAINS) assert.equal(readJson(shippedAddresses(chainId)).chainId, chainId);
    assert.equal(readOptions({ chain: " Sepolia" }).world, shippedBook(SEPOLIA));
    assert.throws(() => readOptions({ chain: "base-sepolia" }), { message: "No world is shipped for baseSepolia." });
  });

  it("takes a world from a cell's manifest, by the command that the manifest gives (NODE-45, FF-42)", async () => {
    await stranger.reopen({ config: { runtime: { http: { publicUrl: at("/") } } } });
    const manifest = outputOf(await stranger.invoke("cell_manifest", {}));
    pages["/.well-known/foga-cell.json"] = JSON.stringify(manifest);
    const [, url] = /^foga join --world (\S+) --rpc RPC_URL$/.exec(manifest.program.join);
    assert.deepEqual(await readBook(await bookPathOf(url)), stranger.cell.book);
  });

  it("follows a changed --skills and --public-url, but publishes no edited folder (NODE-38)", async () => {
    const probe = "foga-probe";
    const folder = { record: {}, note: async (changes) => Object.assign(folder.record, changes) };
    async function restart(skills, path) {
      const budget = { dailyGasWei: "1 ETH" };
      await stranger.reopen({ config: { policy: { budget }, runtime: { http: { publicUrl: at(path) } } } });
      await setUp({ line() {} }, stranger.catalog, { options: { skills }, folder });
      const { offered, tokenId } = await findHeld(stranger.cell.store, probe);
      return [offered, (await stranger.world.skills.token.read("skillURI", [tokenId])).split("/")[3]];
    }
    assert.deepEqual(await restart([probe], "/first"), [true, "first"]);
    assert.deepEqual(await restart([], "/first"), [false, "first"]);
    assert.deepEqual(await restart([probe], "/second"), [true, "second"]);

    appendFileSync(join(stranger.cell.config.skills.dir, probe, "SKILL.md"), "A draft.");
    assert.deepEqual(await restart(undefined, "/third"), [true, "second"]);
  });

  it("has a card name the chain only for the shipped world, and no URL with a secret (FF-42)", async () => {
    const config = { runtime: { http: {} }, worldSource: "https://worlds.test/a.json?token=secret" };
    assert.equal(
      await joinCommand(config, await readBook(shippedBook(SEPOLIA)), "w.json"),
      "foga join --chain sepolia",
    );
    assert.equal(
      await joinCommand(config, { ...stranger.book, chainId: SEPOLIA }, "w.json"),
      "foga join --world w.json",
    );
  });

  it("refuses a world that is not https, not a book, or named to lead out of its folder (NODE-42)", async () => {
    await assert.rejects(bookPathOf(at("/").replace("http", "ftp")), { message: /only over https/ });
    // This spelling of our own server is not one of the names for loopback.
    await assert.rejects(bookPathOf(at("/").replace("127.0.0.1", "[::ffff:7f00:1]")), { message: /only over https/ });
    await assert.rejects(bookPathOf(at("/absent")), { message: /answered 404/ });

    pages["/page"] = "<html>";
    await assert.rejects(bookPathOf(at("/page")), { message: /it is not JSON/ });
    for (const field of ["worldId", "network"]) {
      pages["/bad"] = JSON.stringify({ ...stranger.book, [field]: "../../../out" });
      await assert.rejects(bookPathOf(at("/bad")), { message: new RegExp(`${field}: may hold only letters`) });
    }
    assert.equal(existsSync(join(foga.home, "../out")), false);
  });
});
