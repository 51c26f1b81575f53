import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { english, generateMnemonic, generatePrivateKey, mnemonicToAccount, privateKeyToAddress } from "viem/accounts";
import { DEVELOPMENT_PHRASE } from "../../core/chain/keys.ts";
import { roleKeys } from "../../tasks/genesis/roles.ts";
import { listening } from "../support/http.ts";
import { assertRefused, scratchProject } from "../support/project.ts";

const LOCALHOST = ["--network", "localhost"];
const DEPLOY = ["ignition", "deploy", "ignition/modules/World.ts", ...LOCALHOST];

describe("commands that cannot go ahead", () => {
  let project;
  before(async () => {
    project = await scratchProject();
    writeFileSync(join(project.root, "broken.json"), '{ "schema": "foga.world/1" }');
  });

  const cases = [
    [["genesis", "--until", "T10"], /^--until cannot be "T10"\.$/, /T0, T1, .* T9/],
    [["genesis", "--zk", "off"], /^--zk cannot be "off"\.$/, /require, skip/],
    [
      ["genesis", "--until", "T2", "--crash-after", "T3.A.submit"],
      /^--crash-after names no operation of T0 to T2/,
      /such as/,
    ],
    [["genesis", "--keep", ...LOCALHOST], /^--keep serves the in-process chain/, /Leave out/],
    [["genesis", "--network", "nowhere"], /^There is no network named nowhere\.$/, /localhost/],
    [["genesis", "--out", "package.json/out.json"], /cannot be written \(EEXIST\)\.$/, /folder that you can write to/],
    [["genesis", "--world", "broken.json"], /^broken\.json is not a world's address book: worldId/, /Correct it/],
    [["genesis", "--world", "absent.json"], /^The address book absent\.json does not exist\.$/, /--world/],
    [["genesis", "status"], /keeps no store\.$/, /--network/],
    [["genesis", ...LOCALHOST], /^The endpoint localhost does not answer \(connect ECONNREFUSED/, /`npx hardhat node`/],
    [DEPLOY, /^The endpoint localhost does not answer/, /`npx hardhat node`/],
  ];
  for (const [args, sentence, next] of cases) {
    it(`say why, and what to do: ${args.join(" ")}`, async () =>
      assertRefused(await project.hardhat(args), sentence, next));
  }

  it("put the refusal in the one document under --json", async () => {
    const { stdout } = await project.hardhat(["genesis", "--zk", "off", "--json"]);
    assert.equal(JSON.parse(stdout).reason, '--zk cannot be "off".');
  });

  describe("on a chain that is not a development chain", () => {
    let server, env, accounts, asked;
    before(async () => {
      const answers = () => ({ eth_chainId: "0x88bb0", eth_blockNumber: "0x1", eth_accounts: accounts });
      server = createServer(async (request, response) => {
        const { id, method } = await json(request);
        asked.push(method);
        const result = answers()[method];
        response.end(
          JSON.stringify({
            jsonrpc: "2.0",
            id,
            ...(result ? { result } : { error: { code: -32601, message: "method not found" } }),
          }),
        );
      });
      env = { URL: (await listening(server)).url };
    });
    beforeEach(() => {
      asked = [];
    });
    afterEach(() =>
      assert.deepEqual(
        asked.filter((method) => method.includes("send")),
        [],
      ),
    );
    after(() => server.close());

    it("do not deploy from a well-known key", async () => {
      accounts = [mnemonicToAccount(DEVELOPMENT_PHRASE).address];
      assertRefused(
        await project.hardhat(DEPLOY, env),
        /^The deployer's key is a well-known development key/,
        /your own/,
      );
    });

    it("do not deploy the forgeable verification key (ZK-6)", async () => {
      accounts = [privateKeyToAddress(generatePrivateKey())];
      assertRefused(await project.hardhat(DEPLOY, env), /^Anyone can forge proofs/, /setup/);
    });

    it("do not deploy a world for the genesis", async () => {
      assertRefused(
        await project.hardhat(["genesis", ...LOCALHOST], env),
        /localhost\.json does not exist\.$/,
        /world deploy/,
      );
      assert.equal(existsSync(join(project.root, "ignition/deployments")), false);
    });
  });
});

describe("the genesis's keys off a development chain", () => {
  const phrase = generateMnemonic(english);

  it("come from the phrase, however it was typed, and a role's own variable replaces one", () => {
    const own = generatePrivateKey();
    const keys = roleKeys(false, {
      FOGA_MNEMONIC: `\ufeff ${phrase.toUpperCase().replaceAll(" ", "\r\n")} `,
      FOGA_KEY_OWNER_A: own.slice(2),
    });

    assert.equal(keys.J3.address, mnemonicToAccount(phrase, { addressIndex: 11 }).address);
    assert.equal(keys["owner.A"].address, privateKeyToAddress(own));
  });

  it("are refused when missing, mistyped or well known, without being shown", () => {
    const refusals = [
      [{}, "A public chain needs keys of your own."],
      [{ FOGA_MNEMONIC: `${phrase}x` }, "The given phrase is not a valid BIP-39 phrase."],
      [{ FOGA_MNEMONIC_FILE: "absent.txt" }, "The file that FOGA_MNEMONIC_FILE names cannot be read (ENOENT)."],
      [{ FOGA_MNEMONIC: phrase, FOGA_KEY_W: "0x12" }, "FOGA_KEY_W does not hold a private key."],
      [{ FOGA_MNEMONIC: phrase, FOGA_KEY_W: "0".repeat(64) }, "FOGA_KEY_W does not hold a private key."],
      [
        { FOGA_MNEMONIC: "", FOGA_MNEMONIC_FILE: "absent.txt" },
        "The file that FOGA_MNEMONIC_FILE names cannot be read (ENOENT).",
      ],
      [
        { FOGA_MNEMONIC: DEVELOPMENT_PHRASE },
        "The key of W is a well-known development key, and this is not a development chain.",
      ],
    ];
    for (const [env, message] of refusals) assert.throws(() => roleKeys(false, env), { message });
  });
});

describe("genesis --keep", () => {
  it("goes on serving the chain that it played on, and refuses a port that is taken (GEN-11)", async () => {
    const project = await scratchProject();
    const args = ["genesis", "--until", "T0", "--keep", "--port", String(project.port)];
    const kept = await project.start(args).ready("The chain is served at");
    try {
      const { hash } = project.read(".foga/default/genesis.json").steps[0].transactions.at(-1);
      assert.equal((await project.rpc("eth_getTransactionReceipt", hash)).status, "0x1");
      assertRefused(await project.hardhat(args), /cannot be used \(EADDRINUSE\)\.$/, /--port/);
    } finally {
      await kept.stop();
    }
  });
});
