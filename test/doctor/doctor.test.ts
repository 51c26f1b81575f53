import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { keccak256 } from "viem";
import { readAttachment } from "../../core/world/attachment.ts";
import { artifactOf } from "../../core/world/bundle.ts";
import { matchOf } from "../../core/world/code.ts";
import { lastExamination } from "../../core/world/examination.ts";
import { DECLARED, interfaceIdsOf } from "../../core/world/interfaces.ts";
import { readResults, runProbe } from "../../tasks/doctor/probe.ts";
import { planExamination } from "../../tasks/doctor/report.ts";
import { laySepolia } from "../support/attached.ts";
import { rewindAfterEach } from "../support/chain.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";
import { startProcess } from "../support/project.ts";
import { describePublished, published } from "../support/vectors.ts";
import { saved, serveWorld, withByteChanged } from "./support.ts";

const TASKS = "8414/TaskToken";
const LIVENESS = "8434/AIDRegistry";
const HASHLOCK = "8414/HashlockVerifier";
const BINDINGS = "8468/ASFBindingRegistry";

/** Code that answers every call with this word. */
const always = (byte) => `0x60${byte}5f5260205ff3`;

const labelOf = ({ layer, subject, title }) => `${layer} ${subject} ${title}`;
const having = (verdict, { rows }) => rows.filter((row) => row.verdict === verdict).map(labelOf);
const rowOf = ({ rows }, label) => rows.find((row) => labelOf(row) === label);

describe("the doctor", () => {
  let served, book, fresh;
  before(async () => {
    served = await serveWorld();
    book = served.book;
    fresh = await examine();
  });
  after(() => served.stop());
  rewindAfterEach(() => served);

  async function examine(patient = book, request = undefined) {
    const { probe, report } = planExamination(patient);
    return report("live", await runProbe(await served.open(request), "test", probe));
  }
  const addressOf = (id) => book.contracts[id].address;
  const codeOf = (id) => served.rpc("eth_getCode", addressOf(id), "latest");
  const setCode = (id, code) => served.rpc("hardhat_setCode", addressOf(id), code);
  const amended = (changes) => {
    const entries = Object.entries(changes).map(([id, change]) => [id, { ...book.contracts[id], ...change }]);
    return { ...book, contracts: { ...book.contracts, ...Object.fromEntries(entries) } };
  };

  it("fails nothing on a fresh world, and gives each contract its own verdict at layers 1 to 3 (DOC-1)", () => {
    assert.deepEqual([fresh.ok, fresh.summary.Fail, fresh.summary.NotTested], [true, 0, 11]);
    assert.deepEqual(having("Unknown", fresh), [
      "2 8471/ADRFServiceEscrow IADRFExecutor",
      "2 8471/ADRFServiceEscrow ISettlementLedger",
    ]);
    for (const id of Object.keys(book.contracts)) {
      assert.deepEqual(
        [`1 ${id} has code`, `3 ${id} is our build`].map((label) => rowOf(fresh, label).verdict),
        ["Pass", "Pass"],
      );
      assert.ok(rowOf(fresh, `2 ${id} ERC-165`), id);
    }
  });

  it("finds no fault in a world that another release's bundle deployed, while its code is ours (FF-41)", async () => {
    const { summary } = await examine({ ...book, bundleHash: keccak256("0x01") });
    assert.deepEqual(summary, fresh.summary);
  });

  it("finds the four kinds of ERC-8444 registered to their adapters (WLD-3)", () => {
    assert.deepEqual(
      having("Pass", fresh).filter((label) => label.includes("kindAdapter")),
      ["skill", "task", "agent", "registry"].map((kind) => `4 8444/ARDOnchainRegistry kindAdapter(${kind})`),
    );
  });

  it("fails layer 1 for missing code, which it then tests no further, and for another chain (DOC-2)", async () => {
    await setCode(LIVENESS, "0x");
    const report = await examine({ ...book, chainId: 1337 });
    assert.deepEqual(having("Fail", report), ["1 chain chain id", `1 ${LIVENESS} has code`]);
    const later = report.rows.filter(({ subject, layer }) => subject === LIVENESS && layer > 1);
    assert.deepEqual([...new Set(later.map(({ verdict }) => verdict))], ["NotTested"]);
  });

  it("fails layer 2 for an undeclared interface, and for a contract that declares everything (DOC-3)", async () => {
    await setCode(HASHLOCK, await codeOf("8471/DeclaredVersionVerifier"));
    await setCode(TASKS, always("01"));
    await setCode("8338/SkillToken", always("02"));
    const report = await examine();
    assert.deepEqual(
      having("Fail", report).filter((label) => label.startsWith("2")),
      [`2 ${TASKS} ERC-165`, `2 ${HASHLOCK} ITaskVerifier`],
    );
    assert.equal(rowOf(report, "2 8338/SkillToken ISkillToken").verdict, "Unknown");
  });

  it("fails layer 3 for one altered byte, and for an immutable that has two values (DOC-4)", async () => {
    const [{ start }] = Object.values(artifactOf("AIDRegistry").immutableReferences).find(({ length }) => length > 1);
    const code = await codeOf("8447/ResourceLib");
    await setCode("8447/ResourceLib", withByteChanged(code, 1000));
    await setCode(LIVENESS, withByteChanged(await codeOf(LIVENESS), start));
    assert.deepEqual(
      having("Fail", await examine()).filter((label) => label.startsWith("3")),
      [`3 ${LIVENESS} is our build`, "3 8447/ResourceLib is our build"],
    );
  });

  it("holds a contract to its id, although the book gives it another's name and address (DOC-3, DOC-4)", async () => {
    const report = await examine(amended({ [HASHLOCK]: book.contracts["8444/SkillAdapter"] }));
    assert.deepEqual(having("Fail", report), [
      `2 ${HASHLOCK} ERC-165`,
      `2 ${HASHLOCK} ITaskVerifier`,
      `3 ${HASHLOCK} is our build`,
    ]);
  });

  it("passes code that differs only in its metadata hashes, embedded or trailing (DOC-4, FF-26)", () => {
    // The task token's creation code holds its vault, and so two entries of metadata.
    const { bytecode } = artifactOf("TaskToken");
    const built = { deployedBytecode: bytecode, deployedLinkReferences: {}, immutableReferences: {} };
    const hashes = [...bytecode.matchAll(/a264697066735822/g)].map(({ index }) => index / 2 + 20);
    assert.equal(hashes.length, 2);
    assert.equal(matchOf(built, bytecode), "exact_match");
    assert.equal(matchOf(built, hashes.reduce(withByteChanged, bytecode)), "match");
    assert.equal(matchOf(built, withByteChanged(bytecode, hashes[0] - 30)), undefined);
  });

  it("judges an attached contract by interfaces and wiring, and labels an older build's Fail known (DOC-5)", async () => {
    await setCode(HASHLOCK, always("00"));
    const attached = { deployment: undefined, attached: { isOlderBuild: true } };
    const report = await examine(amended({ [HASHLOCK]: attached, "8436/ACDFRegistry": attached }));

    const { verdict, detail } = rowOf(report, `3 ${HASHLOCK} is our build`);
    assert.deepEqual([verdict, detail.split(" ").at(-1)], ["NotApplicable", keccak256(always("00"))]);
    assert.deepEqual(report.rows.filter(({ known }) => known).map(labelOf), having("Fail", report));
    assert.deepEqual(having("Fail", report), [`2 ${HASHLOCK} ERC-165`, `2 ${HASHLOCK} ITaskVerifier`]);
    assert.equal(rowOf(report, "4 8436/ACDFRegistry policies").verdict, "Pass");
  });

  it("fails layer 4 for another party, library, parameter or expectation than the book's (DOC-6)", async () => {
    const twins = {};
    for (const [index, id] of ["8454/AUFUnitRegistry", "8468/ASFEvaluation"].entries()) {
      twins[id] = { address: `0x${String(index + 1).repeat(40)}` };
      await served.rpc("hardhat_setCode", twins[id].address, await codeOf(id));
    }
    const { deployment } = book.contracts[LIVENESS];
    const report = await examine(
      amended({
        ...twins,
        [LIVENESS]: { deployment: { ...deployment, args: [1, deployment.args[1]] } },
        "8419/Groth16KYAVerifierAdapter": { attached: { expect: { epochGrace: 2 } } },
      }),
    );
    assert.deepEqual(having("Fail", report), [
      "4 8419/Groth16KYAVerifierAdapter epochGrace",
      `4 ${LIVENESS} defaultLivenessWindow`,
      "4 8454/AUFAssertionRegistry unitRegistry",
      `4 ${BINDINGS} library ASFEvaluation`,
    ]);
    assert.equal(rowOf(report, `4 ${LIVENESS} maxLivenessWindow`).verdict, "Pass");
  });

  it("fails the development verification key on any chain but a local one (ZK-6)", async () => {
    const KEY = "4 8419/Groth16Verifier verificationKey";
    const verdictOnMainnet = async () => rowOf(await examine({ ...book, chainId: 1 }), KEY).verdict;
    assert.deepEqual([rowOf(fresh, KEY).verdict, await verdictOnMainnet()], ["NotApplicable", "Fail"]);

    await setCode("8419/Groth16Verifier", always("07"));
    assert.equal(await verdictOnMainnet(), "Pass");
  });

  it("gives an absent party a row that is NotApplicable (DOC-6)", async () => {
    const { "8447/SwarmTenderAdapter": _, "8454/AUFUnitRegistry": __, ...contracts } = book.contracts;
    const report = await examine({ ...book, contracts });
    for (const label of ["4 8447/SwarmTenderAdapter task", "4 8454/AUFAssertionRegistry unitRegistry"]) {
      assert.deepEqual([rowOf(fresh, label).verdict, rowOf(report, label).verdict], ["Pass", "NotApplicable"]);
    }
  });

  it("reads everything at one block while the chain moves on (DOC-10)", async () => {
    const blocks = new Set();
    const report = await examine(book, async (request) => {
      if (["eth_call", "eth_getCode"].includes(request.method)) {
        if (blocks.size === 0) await served.rpc("evm_mine");
        blocks.add(Number(request.params[1]));
      }
      return served.provider.request(request);
    });
    assert.deepEqual([...blocks], [report.block]);
  });

  it("gives no verdict when the endpoint fails, and none on what imported results lack (DOC-1)", async () => {
    const failing = (request) =>
      request.method === "eth_call" ? Promise.reject(new Error("method not found")) : served.provider.request(request);
    await assert.rejects(examine(book, failing), /The endpoint test failed at eth_call/);

    const { probe, report } = planExamination(book);
    const whole = await runProbe(await served.open(), "test", probe);
    const { [`code:${addressOf(TASKS)}`]: _, ...results } = whole.results;
    results[`code:${addressOf(HASHLOCK)}`] = { error: { message: "busy at https://rpc.example/secret" } };
    const gaps = report("replay", { ...whole, results });
    assert.equal(rowOf(gaps, `1 ${TASKS} has code`).verdict, "NotTested");
    assert.equal(rowOf(gaps, `1 ${HASHLOCK} has code`).detail, "the endpoint failed (busy at rpc.example)");

    const { chainId, blockNumber } = results;
    assert.throws(() => report("replay", { ...whole, results: { chainId, blockNumber } }), /nothing can be judged/);
    await assert.rejects(readResults(saved(whole), "another"), /is about test-31337-\w+, not another/);
  });

  it("asks of the shipped Sepolia book only what it can judge, and expects the official registry's ERC-721 (DOC-5)", async () => {
    const sepolia = await readAttachment("sepolia");
    const notes = planExamination(sepolia).probe.requests.map(({ note }) => note);
    assert.deepEqual(
      notes.filter((note) => note?.startsWith("identity8004 declares")),
      ["IERC165", "no interface", "IERC721"].map((name) => `identity8004 declares ${name}`),
    );
    for (const [id, { attached }] of Object.entries(sepolia.contracts)) {
      for (const view of Object.keys(attached.expect ?? {}))
        assert.ok(notes.includes(`${id} ${view}`), `${id} ${view}`);
    }
  });

  it("fails nothing on a world shaped like Sepolia's, which has two liveness registries (DOC-5, DOC-6)", async () => {
    const report = await examine({ ...book, contracts: await laySepolia(served.provider) });
    assert.deepEqual([having("Fail", report), having("Unknown", report)], [[], having("Unknown", fresh)]);
    assert.ok(report.rows.every(({ layer, verdict }) => layer !== 3 || verdict === "NotApplicable"));
    assert.match(rowOf(report, "4 8444/AgentAdapter identityRegistry").detail, /is 8434\/AIDRegistry\(ard-fixture\)$/);
  });

  describe("as a command", () => {
    const cache = scratchDir();
    const doctor = (...args) => scratchFoga().run(["doctor", ...args], { FOGA_CACHE_DIR: cache });

    /** The chain behind a URL with a key in it, which it quotes in a rate limit on the first call. */
    async function keyedEndpoint() {
      let isLimited = false;
      const server = createServer(async (request, response) => {
        const asked = await json(request);
        const limit = asked.method === "eth_call" && !isLimited;
        isLimited ||= limit;
        const answer = limit
          ? { error: { code: 429, message: `slow down, ${request.url}` } }
          : await served.provider.request(asked).then(
              (result) => ({ result }),
              ({ message, data }) => ({ error: { code: 3, message: `${message} ${request.url}`, data } }),
            );
        response.end(JSON.stringify({ jsonrpc: "2.0", id: asked.id, ...answer }));
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      const host = `127.0.0.1:${server.address().port}`;
      return { host, url: `http://user:hunter2@${host}/v3/s3cr3tkey`, stop: () => server.close() };
    }

    it("reaches the live verdicts through probe and relay, and writes no credential (DOC-8, DOC-9, DOC-10)", async () => {
      await setCode(HASHLOCK, "0x5f5ffd");
      const folder = scratchDir();
      const world = ["--world", served.bookPath];
      assert.equal((await doctor(...world, "--export-probe", join(folder, "probe.json"))).code, 0);
      const { requests, ...heading } = JSON.parse(readFileSync(join(folder, "probe.json"), "utf8"));
      const { worldId, chainId, bundleHash } = book;
      assert.deepEqual(heading, { schema: "foga.probe/1", worldId, chainId, bundleHash });
      const methods = new Set(requests.map(({ method }) => method));
      assert.deepEqual([...methods].sort(), ["eth_blockNumber", "eth_call", "eth_chainId", "eth_getCode"]);

      // In a folder that has nothing else, so the relay can import no package.
      copyFileSync(new URL("../../tasks/doctor/relay.mjs", import.meta.url), join(folder, "relay.mjs"));
      const endpoint = await keyedEndpoint();
      const relayed = await startProcess(["relay.mjs", "probe.json"], folder, { FOGA_RPC_URL: endpoint.url }).ended;
      endpoint.stop();
      assert.doesNotMatch(relayed.stdout + relayed.stderr, /hunter2|s3cr3tkey/);

      const asSaved = saved(`\uFEFF${relayed.stdout.replaceAll("\n", "\r\n")}`);
      const { code, stdout } = await doctor(...world, "--import-results", asSaved, "--json");
      const [replay, live] = [JSON.parse(stdout), await examine()];
      assert.deepEqual([code, replay.mode, replay.rpc, replay.block], [3, "replay", endpoint.host, live.block]);
      assert.deepEqual([replay.rows, replay.summary], [live.rows, { ...live.summary, Fail: 3 }]);
    });

    it("says so when none of the world is on the chain, as after a local one was restarted", async () => {
      const lastLine = async () =>
        (await doctor("--world", served.bookPath, "--rpc", served.url)).stdout.split("\n").at(-2);
      await setCode(HASHLOCK, "0x");
      assert.match(await lastLine(), /^\d+ Pass, \d+ Fail/);
      for (const id of Object.keys(book.contracts)) await setCode(id, "0x");
      assert.match(await lastLine(), /^None of the world is on this chain\. .* world deploy` on it again\.$/);
    });

    it("inspects a list of addresses, writes the report, and leaves its summary for a cell (DOC-11)", async () => {
      const list = saved({ schema: "foga.attach/1", chainId: 31337, contracts: { [TASKS]: addressOf(TASKS) } });
      const out = join(scratchDir(), "report.json");
      const { code, stdout } = await doctor("--attach", list, "--rpc", `${served.url}/?key=s3cr3tkey`, "--out", out);
      assert.equal(code, 0);
      assert.match(stdout, /^Pass +8414\/TaskToken +ITaskTender +0xc319d532 is declared$/m);
      assert.doesNotMatch(stdout + readFileSync(out, "utf8"), /s3cr3tkey/);

      const { ok, mode, at, block, summary, worldId } = JSON.parse(readFileSync(out, "utf8"));
      const examined = { worldId, ...(await readAttachment(list)) };
      const before = process.env.FOGA_CACHE_DIR ?? "";
      process.env.FOGA_CACHE_DIR = cache;
      const found = [lastExamination(examined), lastExamination({ ...examined, contracts: book.contracts })];
      process.env.FOGA_CACHE_DIR = before;
      assert.deepEqual(await Promise.all(found), [{ ok, mode, at, block, summary }, undefined]);
    });
  });

  describePublished("its interface ids", () => {
    it("are computed from the bundle, and equal every published one (WLD-2)", () => {
      for (const erc of Object.keys(DECLARED).filter(Number)) {
        const { interfaces } = published(erc, "abi.json");
        for (const [name, id] of Object.entries(interfaceIdsOf(erc))) {
          if (interfaces[name]?.interfaceId) assert.equal(id, interfaces[name].interfaceId, name);
          else assert.match(name, /^(IERC165|IADRFExecutor|ISettlementLedger)$/);
        }
      }
    });
  });
});
