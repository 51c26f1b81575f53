import assert from "node:assert/strict";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { parseEther } from "viem";
import { Permit, permit } from "../../core/cell/permissions.ts";
import { serveEntrances } from "../../features/entrances.ts";
import { createWallet } from "../../node/keys/wallet.ts";
import { advise, printShortAdvice } from "../../tasks/preflight/advice.ts";
import { preflight } from "../../tasks/preflight/preflight.ts";
import { assertRefusal, outputOf, SKILL, startMarket } from "../gates/market.ts";
import { draftCell, editFile } from "../support/cell.ts";
import { setBalance, startChain } from "../support/chain.ts";
import { scratchDir } from "../support/files.ts";
import { listening } from "../support/http.ts";
import { newScheme, ownerOf } from "./support.ts";

describe("before a cell runs", () => {
  let rig;
  let written;

  before(async () => {
    rig = await startMarket();
    written = readFileSync(rig.configPath, "utf8");
  });
  afterEach(() => writeFileSync(rig.configPath, written));
  after(() => rig.close());

  describe("the preflight", () => {
    /** Its rows that do not pass, as `{"area: check": "Verdict: detail"}`. */
    async function findings(changes) {
      const { configPath, endpoints, keys } = rig;
      const usual = {
        configPath,
        endpoints,
        env: {},
        operatorKey: async () => keys.operator,
        mayRunSkills: false,
        mayFetch: true,
      };
      const { rows, isReady } = await preflight({ ...usual, ...changes });
      assert.equal(isReady, !rows.some(({ verdict }) => verdict === "Fail"));
      const unmet = rows.filter(({ verdict }) => verdict !== "Pass");
      return Object.fromEntries(
        unmet.map(({ area, check, verdict, detail }) => [`${area}: ${check}`, `${verdict}: ${detail}`]),
      );
    }
    const failing = (found) => Object.keys(found).filter((row) => found[row].startsWith("Fail"));

    it("finds a newborn cell ready, runs both shipped skills, and sends nothing (NODE-33, FF-37)", async () => {
      const head = await rig.chain.rpc("eth_blockNumber");
      const found = await findings({ mayRunSkills: true });
      assert.deepEqual(Object.keys(found), [
        "standing: attested",
        "documents: built",
        "documents: committed",
        "public: url",
        "public: reachable",
      ]);
      assert.deepEqual([failing(found), await rig.chain.rpc("eth_blockNumber")], [[], head]);
    });

    it("stops at the wrong chain, an unborn cell or another cell's store, and tests nothing more (NODE-33)", async () => {
      const elsewhere = await findings({ endpoints: [(await startChain({ chainId: 5 })).endpoint] });
      assert.deepEqual(failing(elsewhere), ["world: chain"]);
      assert.equal(elsewhere["account: safety"], "NotTested: The cell did not open.");

      const unborn = await findings({ configPath: (await draftCell({ on: rig })).configPath });
      assert.match(unborn["world: born"], /^Fail: .* is not born yet\. Run `foga cell init`/);

      const other = await startMarket({ on: rig });
      await other.close();
      editFile(rig.configPath, { store: other.cell.config.store });
      assert.match((await findings())["world: store"], /^Fail: The store .* was made for cell/);

      editFile(rig.configPath, { store: "lost.sqlite" });
      assert.match((await findings())["world: store"], /^Fail: The store does not know this cell's birth/);
    });

    it("names each missing pair, and one command of the owner's opens them (NODE-33, FF-29)", async () => {
      const closed = [
        ...permit(rig.token, ["fundTask"], Permit.open),
        ...permit(rig.cell.account, ["topUpOperator"], Permit.derisk),
      ];
      await ownerOf(rig).do(rig.cell.account.call("setPermissions", [closed, false]));
      const names = ["8414/TaskToken.fundTask", "account.topUpOperator"];
      const expected = `Fail: Missing: ${names.join(", ")}. The owner opens them with \`foga cell scope_open\`.`;
      assert.equal((await findings())["account: allowed calls"], expected);

      assert.deepEqual(outputOf(await rig.invoke("scope_open", {}, { mode: "simulate" })), {
        opened: names,
        txHash: "0x",
      });
      assert.deepEqual(outputOf(await rig.invoke("scope_open")).opened, names);
      assert.deepEqual(failing(await findings()), []);
      assertRefusal(await rig.invoke("scope_open"), "input", /already allows every call/);
    });

    it("fails a missing, wrong or unfunded operator's key, and another key beside it, showing none (NODE-33)", async () => {
      const absent = await findings({
        operatorKey: async () => undefined,
        env: { FOGA_OWNER_KEY: rig.privateKeys.owner },
      });
      assert.deepEqual(failing(absent), ["keys: operator", "keys: alone"]);
      assert.equal(JSON.stringify(absent).includes(rig.privateKeys.owner.slice(2)), false);

      await setBalance(rig, rig.keys.operator.address, parseEther("0.2"));
      const wrong = await findings({ operatorKey: async () => rig.keys.guardian });
      await setBalance(rig, rig.keys.operator.address, parseEther("10"));
      assert.match(wrong["keys: operator"], /^Fail: The key at hand is that of/);
      assert.match(wrong["keys: funded"], /^Fail: The operator holds 0.2 ETH, and takes no tender below 0.25 ETH/);
    });

    it("fails a file whose guardian, limits or input folder are wrong, and an edited skill (NODE-33)", async () => {
      const manual = join(rig.cell.config.skills.dir, SKILL, "SKILL.md");
      const text = readFileSync(manual);
      appendFileSync(manual, "More.");
      editFile(rig.configPath, {
        identity: { guardian: rig.rival.address },
        policy: { budget: { dailyValueWei: "0.01 ETH" } },
        skills: { inputDir: "absent" },
      });
      const found = await findings();
      writeFileSync(manual, text);
      assert.deepEqual(failing(found), [
        "account: roles",
        "budget: caps",
        "skills: packages",
        "skills: offered",
        "skills: inputs",
      ]);
      assert.match(found["budget: on-chain cap"], /^Warn: The account lets the operator send 0.5 ETH a day/);
    });

    it("fails a suspended cell, and only warns of a STALE one (NODE-33)", async () => {
      outputOf(await rig.invoke("guardian_suspend", { reason: "drill" }));
      await rig.chain.mineAt(
        (await rig.chain.now()) + (await rig.world.liveness.registry.read("livenessWindow", [rig.address])) + 1n,
      );
      const found = await findings();
      outputOf(await rig.invoke("guardian_resume", { reason: "drill" }));
      outputOf(await rig.invoke("aid_heartbeat"));
      assert.deepEqual(failing(found), ["account: safety"]);
      assert.match(found["account: liveness"], /^Warn: It is STALE/);
    });

    it("tells the cell's own public URL from another's, from a stranger's page and from silence (NODE-33)", async () => {
      const node = await serveEntrances(rig.catalog, { listen: "127.0.0.1:0" });
      let body;
      const other = createServer((_, response) => response.end(body));
      const { url: otherUrl } = await listening(other);
      async function at(publicUrl, changes) {
        editFile(rig.configPath, { runtime: { http: { publicUrl } } });
        return (await findings(changes))["public: reachable"];
      }

      try {
        assert.equal(await at(`${node.url}/`), undefined);
        assert.match(await at(node.url, { mayFetch: false }), /^NotTested/);
        body = JSON.stringify({ ok: true, account: rig.rival.address, chainId: 31337 });
        assert.match(await at(otherUrl), /^Fail: .* is another cell's/);
        body = "<h1>Welcome</h1>";
        assert.match(await at(otherUrl), /^Fail: .* answers 200, and not as a cell does/);
      } finally {
        other.close().closeAllConnections();
        await node.close();
      }
      assert.match(await at(otherUrl), /^Warn: .* does not answer/);
    });

    it("passes standing and documents once the cell has them (NODE-33)", async () => {
      const { trust, attest } = await newScheme(rig);
      await attest(rig.address, 2);
      await rig.reopen({ config: { identity: { standing: trust } } });
      outputOf(await rig.invoke("docs_publish"));
      assert.deepEqual(Object.keys(await findings({ mayRunSkills: true })), ["public: url", "public: reachable"]);
    });
  });

  describe("the advice", () => {
    const wallet = join(scratchDir(), "wallet");
    const ids = async (configPath, env = {}) => (await advise({ configPath, wallet, env })).map(({ id }) => id);

    it("lists only what applies, offline (NODE-44)", async () => {
      const { addresses } = await createWallet(wallet);
      const { configPath } = await draftCell({
        on: rig,
        config: { identity: addresses, rpc: "https://sepolia.drpc.org" },
      });
      const all = [
        "owner-key",
        "backup",
        "supervisor",
        "policy",
        "rpc",
        "standing",
        "public-url",
        "partners",
        "discovery",
      ];
      assert.deepEqual(await ids(configPath), all);

      rmSync(join(wallet, "owner.key"));
      editFile(configPath, {
        rpc: "https://lb.drpc.org/sepolia/0123456789abcdef0123456789abcdef",
        identity: { standing: { schemeId: `0x${"1".repeat(64)}`, issuers: [addresses.owner] } },
        policy: { tenders: { minRewardWei: "0.01 ETH" } },
        runtime: { http: { publicUrl: "https://cell.example" } },
        access: { signers: { allow: [{ address: addresses.owner }] } },
      });
      assert.deepEqual(await ids(configPath, { INVOCATION_ID: "1" }), ["backup", "discovery", "registry"]);
      assert.equal((await ids(configPath, { FOGA_OWNER_KEY_FILE: "owner.key" }))[0], "owner-key");
    });

    it("is two lines in its short form, and never blocks the command that gives it (NODE-44)", async () => {
      const lines = [];
      const terminal = { line: (...parts) => lines.push(parts) };
      await printShortAdvice(terminal, { configPath: join(scratchDir(), "absent.json"), wallet });
      assert.equal(lines.length, 0);
      await printShortAdvice(terminal, { configPath: rig.configPath, wallet });
      assert.equal(lines.length, 2);
      assert.match(lines[0][1], /the cell has no standing; there is no public URL\.$/);
    });
  });
});
