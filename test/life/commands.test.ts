import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseEther } from "viem";
import { keptAs } from "../../node/keys/wallet.ts";
import { serveProvider } from "../support/cell.ts";
import { setBalance } from "../support/chain.ts";
import { FOGA } from "../support/program.ts";
import { assertRefused, scratchProject } from "../support/project.ts";
import { asPublic, nonceOf, sharedWorld } from "./support.ts";

describe("a cell's life at the command line", () => {
  let d;
  let server;
  let project;
  before(async () => {
    d = await sharedWorld();
    server = await serveProvider(asPublic(d.chain));
    project = await scratchProject();
  });
  after(() => server.close());

  const foga = (args, env) => project.hardhat(args, { FOGA_HOME: join(project.root, "home"), ...env });
  async function json(args, env) {
    const { code, stdout, stderr } = await foga([...args, "--json"], env);
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  }

  it("goes from a new wallet to a successor, and on a public chain encrypts the cold keys first (NODE-12, NODE-13, NODE-27)", async () => {
    const { dir, addresses } = await json(["wallet", "new"]);
    await json(["cell", "new", "--name", "finch", "--world", d.worldPath, "--network", "localhost"], {
      URL: server.url,
    });
    assert.equal(project.read("cell.config.json").rpc, server.url);
    await setBalance(d, addresses.owner, parseEther("1"));

    assertRefused(await foga(["cell", "init"]), /must be encrypted for a public chain/, /FOGA_PASSPHRASE/);
    assert.equal(await nonceOf(d, addresses.owner), 0);

    const unlocked = { FOGA_PASSPHRASE: "four plain words here" };
    const born = await json(["cell", "init", "--capital-wei", "0.01 ETH"], unlocked);
    assert.equal(await d.chain.reader.balance(born.account), parseEther("0.01"));
    assert.deepEqual([await keptAs(dir, "owner"), await keptAs(dir, "guardian")], ["encrypted", "encrypted"]);

    const moved = await json(["cell", "migrate", "--to", "next.json", "--wallet", dir], unlocked);
    assert.deepEqual([moved.predecessor, moved.agentId], [born.account, born.agentId]);
    assert.deepEqual(
      [project.read("next.json").identity.account, project.read("next.json").store],
      [moved.account, "next.sqlite"],
    );

    const shown = await json(["wallet", "show", "--network", "localhost"], { URL: server.url });
    assert.deepEqual([shown.addresses, shown.balancesWei.operator], [addresses, String(parseEther("0.005"))]);
  });

  it("takes a key from Hardhat's keystore", () => {
    // Nothing is inherited, since the keystore is switched off in CI and lives in the user's home.
    const env = { HOME: project.root, APPDATA: project.root, NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE };
    const run = (args, input) =>
      execFileSync(process.execPath, [FOGA, ...args], { cwd: project.root, env, input, stdio: "pipe" });
    run(["keystore", "set", "--dev", "FOGA_OPERATOR_KEY"], `${d.privateKeys.operator}\n`);
    assert.deepEqual(JSON.parse(run(["keys", "check", "--json"])), { operator: d.keys.operator.address });
  });

  it("checks that a node would hold the operator's key and no other (TX-38)", async () => {
    const beside = { FOGA_OPERATOR_KEY: d.privateKeys.operator, FOGA_OWNER_KEY: d.privateKeys.owner };
    assertRefused(
      await foga(["keys", "check"], beside),
      /its environment has FOGA_OWNER_KEY\.$/,
      /without that variable/,
    );
  });
});
