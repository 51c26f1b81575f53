import assert from "node:assert/strict";
import { encodeAbiParameters, numberToHex, parseAbiParameters } from "viem";
import { createReader } from "../../core/chain/reader.ts";
import { skillsContracts } from "../../core/standards/skills/contracts.ts";
import Skills from "../../ignition/modules/Skills.ts";
import { rewindAfterEach, startChain } from "../support/chain.ts";
import { scriptedContract } from "../support/scripted.ts";
import { assertFault, reportOf, skillOf } from "./support.ts";

const TRANSFER = "Transfer(address indexed from, address indexed to, uint256 indexed tokenId)";
const BALANCE_OF = "balanceOf(address) returns (uint256)";
const HASH = `0x${"ab".repeat(32)}`;

describe("a skill's reads of the chain", () => {
  let chain, token, ann, bob;
  before(async () => {
    chain = await startChain();
    ({ token } = skillsContracts(await chain.deployModule(Skills)));
    [ann, bob] = chain.wallets;
  });
  rewindAfterEach(() => chain);

  const mint = async (to) =>
    Number((await ann.do(token.call("mintSkill", [to.address, to.address, HASH, HASH, "ipfs://skill"]))).blockNumber);

  const run = (body, input, reader = chain.reader) =>
    reportOf(skillOf(body, { permissions: ["chain"] }), {
      input,
      grants: { chain: { id: "trial", reader, addresses: { "8338/SkillToken": token.address } } },
    });
  const ask = (name, args, { block, reader } = {}) =>
    run(`return host.${name}(...input.args);`, { args, block }, reader);

  /** The chain through an endpoint that does something first. */
  const readerThat = (before) =>
    createReader(async (method, ...params) => {
      await before(method);
      return chain.rpc(method, ...params);
    }, 31337);

  it("reads at the input's block, or else at the newest (TX-42)", async () => {
    const [first, second] = [await mint(ann), await mint(ann)];
    const balance = [token.address, BALANCE_OF, [ann.address]];
    assert.equal(await ask("read", balance, { block: first }), "1");
    assert.equal(await ask("read", balance), "2");
    assert.equal((await ask("logs", [token.address, TRANSFER], { block: `${first}` })).length, 1);

    assert.deepEqual(await ask("world", []), {
      worldId: "trial",
      chainId: 31337,
      block: second,
      blockHash: (await chain.reader.block()).hash,
      contracts: { "8338/SkillToken": token.address.toLowerCase() },
    });
    await assertFault(
      ask("world", [], { block: "latest" }),
      "unsupported",
      "The input's `block` is not a block number.",
    );
  });

  it("stays at that block while the chain moves on (TX-42)", async () => {
    const reader = readerThat((method) => method === "eth_call" && mint(ann));
    assert.equal(await ask("read", [token.address, BALANCE_OF, [ann.address]], { reader }), "0");
  });

  it("gives integers as decimal strings and addresses in lower case, and leaves text alone", async () => {
    const types = "(address[] who, int8 small, bool flag)[] rows, string text, uint256 big";
    const values = [[{ who: [ann.address], small: -3, flag: true }], bob.address, 2n ** 255n];
    const { address } = await scriptedContract(chain, {
      "all()": encodeAbiParameters(parseAbiParameters(types), values),
    });

    const rows = [{ who: [ann.address.toLowerCase()], small: "-3", flag: true }];
    assert.deepEqual(await ask("read", [address, `all() returns (${types})`]), {
      rows,
      text: bob.address,
      big: `${2n ** 255n}`,
    });
    assert.deepEqual(await ask("read", [address, `all() returns (${types.replace(" big", "")})`]), [
      rows,
      bob.address,
      `${2n ** 255n}`,
    ]);
  });

  it("finds logs by their indexed arguments, in order, across stretches of blocks", async () => {
    await mint(bob);
    await mint(ann);
    await chain.rpc("hardhat_mine", numberToHex(20_000));
    const last = await mint(bob);

    const ids = async (options) =>
      (await ask("logs", [token.address, TRANSFER, options])).map(({ tokenId }) => tokenId);
    assert.deepEqual(await ids({ where: { to: bob.address } }), ["1", "3"]);
    assert.deepEqual(await ids({ fromBlock: last }), ["3"]);
    await assertFault(ids({ where: { owner: bob.address } }), "refused", /owner is not indexed/);
  });

  it("gives null where the chain reverts, runs out of gas, has no code or answers something else (TX-26)", async () => {
    const greedy = `0x${"77".repeat(20)}`;
    // PUSH4 0xffffffff, MLOAD: more memory than any gas can buy.
    await chain.rpc("hardhat_setCode", greedy, "0x63ffffffff51");

    assert.equal(await ask("read", [token.address, "ownerOf(uint256) returns (address)", [9]]), null);
    assert.equal(await ask("read", [greedy, BALANCE_OF, [ann.address]]), null);
    assert.equal(await ask("read", [ann.address, BALANCE_OF, [ann.address]]), null);
    assert.equal(
      await ask("read", [token.address, "balanceOf(address) returns (uint256, uint256)", [ann.address]]),
      null,
    );
    assert.equal(await ask("logs", [ann.address, TRANSFER]), null);
  });

  it("fails with the endpoint, even if the skill catches everything (TX-27)", async () => {
    const outage = new Error("the endpoint is down");
    const stubborn = `try { await host.read(input.token, "${BALANCE_OF}", [input.token]); await host.logs(input.token, "${TRANSFER}"); } catch {} return "partial";`;
    for (const failing of ["eth_getBlockByNumber", "eth_call", "eth_getCode", "eth_getLogs"]) {
      const reader = readerThat((method) => method === failing && Promise.reject(outage));
      await assert.rejects(run(stubborn, { token: token.address }, reader), (error) => error === outage);
    }
  });

  it("is stopped at the time limit while an endpoint hangs, and the late reply reaches no other run (TX-41)", async () => {
    const held = Promise.withResolvers();
    const reader = readerThat((method) => method === "eth_getBlockByNumber" && held.promise);
    const job = { input: null, timeoutMs: 200, grants: { chain: { id: "trial", reader, addresses: {} } } };
    await assertFault(
      reportOf(skillOf("return host.world();", { permissions: ["chain"] }), job),
      "limit",
      /after 0.2 s/,
    );

    const releasing = readerThat((method) => method === "eth_call" && held.resolve());
    assert.equal(await ask("read", [token.address, BALANCE_OF, [ann.address]], { reader: releasing }), "0");
  });

  it("cannot tell which of its reads was answered first", async () => {
    const reader = readerThat((method) => method === "eth_call" && new Promise((resolve) => setTimeout(resolve, 20)));
    const race = `return Promise.race([host.read(input.token, "name() returns (string)"), host.world()]);`;
    assert.equal(await run(race, { token: token.address }, reader), await token.read("name"));
  });

  it("fails if a reorganization replaces its block meanwhile", async () => {
    const before = await chain.rpc("evm_snapshot");
    const block = await mint(ann);
    const reader = readerThat(
      (method) => method === "eth_call" && chain.rpc("evm_revert", before).then(() => mint(bob)),
    );
    await assert.rejects(ask("read", [token.address, BALANCE_OF, [ann.address]], { reader }), {
      message: `Block ${block} was replaced while the skill was reading it.`,
    });
  });
});
