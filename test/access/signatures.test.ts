import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { concat, encodeAbiParameters, keccak256, pad, parseAbiParameters, toHex, zeroHash } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { setSigningRule, signAsOperator, signAsOwner } from "../../core/cell/signatures.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { attest, registerScheme } from "../../core/flows/standing.ts";
import { agentWalletTypedData } from "../../core/standards/identity/agent.ts";
import { attestedDescriptor, ladder } from "../../core/standards/standing/descriptors.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import { callForm, unixNow } from "../../node/access/envelope.ts";
import { consumeNonce, MAX_STRANGER_NONCES } from "../../node/access/nonces.ts";
import { signRequest } from "../../node/access/signing.ts";
import { outcome, startServed } from "../http/served.ts";
import { startCell } from "../support/cell.ts";

const newKey = () => privateKeyToAccount(generatePrivateKey());
const hashOf = (text) => keccak256(Buffer.from(text));
const hashWords = (types, values) => keccak256(encodeAbiParameters(parseAbiParameters(types), values));
const envelopeOf = (header) => JSON.parse(Buffer.from(header.split(" ")[1], "base64url"));
const headerOf = (envelope) => `FOGA-EIP712 ${Buffer.from(JSON.stringify(envelope)).toString("base64url")}`;

const WHO = "/api/capabilities";
const USED = [401, "This signed request was already used. Sign it again."];

describe("FOGA-EIP712", () => {
  let node;
  let cell;
  const stranger = newKey();
  before(async () => {
    node = await startServed();
    cell = { chainId: 31337, account: node.test.cell.address };
  });
  after(() => node.close());

  /** The digest from the protocol's own type strings, with none of our code and no typed-data library. */
  function digestOf({ request, issuedAt, expiresAt, nonce }, { chainId, account } = cell) {
    const domain = hashWords("bytes32, bytes32, bytes32, uint256, address", [
      hashOf("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
      hashOf("FOGA"),
      hashOf("1"),
      BigInt(chainId),
      account,
    ]);
    const life = [pad(toHex(issuedAt)), pad(toHex(expiresAt)), nonce];
    const head = request
      ? [
          hashOf(
            "Request(string method,string path,bytes32 bodyHash,uint256 issuedAt,uint256 expiresAt,bytes32 nonce)",
          ),
          hashOf(request.method),
          hashOf(request.path),
          request.bodyHash,
        ]
      : [hashOf("Session(uint256 issuedAt,uint256 expiresAt,bytes32 nonce)")];
    return keccak256(concat(["0x1901", domain, keccak256(concat([...head, ...life]))]));
  }

  async function handSigned({ from = 0, life = 60, callee, key = stranger, ...more } = {}) {
    const issuedAt = unixNow() + from;
    const claims = { nonce: toHex(randomBytes(32)), expiresAt: issuedAt + life, issuedAt, ...more };
    const signature = await key.sign({ hash: digestOf(claims, callee) });
    return headerOf({ signature, signer: key.address.toLowerCase(), v: 1, ...claims });
  }

  const asking = { method: "GET", path: WHO, bodyHash: hashOf("") };
  const ask = (as) => node.send(WHO, { as });
  const signedWho = (signer, more) => signRequest({ signer, cell, request: { method: "GET", path: WHO }, ...more });

  async function grantOf(signer, more) {
    const { status, body } = await ask(await signedWho(signer, more));
    return status === 200 ? `${body.caller.level} ${body.caller.visibility}` : status;
  }

  const notBy = (signer) => [401, `The signature is not one by ${signer} for the cell ${cell.account} on chain 31337.`];

  describe("on the wire", () => {
    it("accepts a request and a session made from the protocol's text alone (ENT-14)", async () => {
      const caller = { id: `signer:${stranger.address}`, level: "build", visibility: "caller", via: "signature" };
      assert.deepEqual((await ask(await handSigned({ request: asking }))).body.caller, caller);
      assert.deepEqual((await ask((await handSigned()).replace("FOGA-EIP712", "foga-eip712"))).body.caller, caller);
    });

    it("signs the method in upper case, the path with its query, and the raw body (ENT-11)", async () => {
      const request = { method: "post", path: "/api/deed?mode=simulate", body: '{ "word": "é" }' };
      const header = await signRequest({ signer: stranger, cell, request, agentId: 7n });
      assert.match(header, /^FOGA-EIP712 [\w-]+$/);

      const { issuedAt, nonce, signature, ...rest } = envelopeOf(header);
      assert.deepEqual(rest, {
        v: 1,
        signer: stranger.address,
        agentId: "7",
        expiresAt: issuedAt + 120,
        request: { method: "POST", path: request.path, bodyHash: hashOf(request.body) },
      });
      assert.equal(signature, await stranger.sign({ hash: digestOf({ ...rest, issuedAt, nonce }) }));
      assert.equal((await node.send(request.path, { body: request.body, as: header })).body.ok, true);
    });

    it("clamps a lifetime to the maximum, which is also the default (ENT-17)", async () => {
      const lifeOf = async (more) => {
        const { issuedAt, expiresAt } = envelopeOf(await signRequest({ signer: stranger, cell, ...more }));
        return expiresAt - issuedAt;
      };
      const cases = [{}, { ttl: 5 }, { ttl: 601 }, { ttl: 601, request: asking }];
      assert.deepEqual(await Promise.all(cases.map(lifeOf)), [600, 5, 600, 120]);
      await assert.rejects(lifeOf({ ttl: 0 }), { message: "A signature cannot live for 0 seconds." });
    });

    it("is taken at every entrance (ENT-1)", async () => {
      for (const path of ["/mcp", "/a2a"]) {
        const as = await signRequest({
          signer: node.test.keys.operator,
          cell,
          request: { method: "POST", path, body: "{}" },
        });
        assert.equal((await node.send(path, { body: "{}", as })).body.caller.level, "act");
        assert.deepEqual(outcome(await node.send(path, { body: "{}", as })), USED);
      }
    });
  });

  describe("verification", () => {
    it("refuses a malformed envelope (ENT-14)", async () => {
      assert.deepEqual(outcome(await ask("FOGA-EIP712 !!")), [
        401,
        "The signature's envelope is not JSON in base64url.",
      ]);
      const good = envelopeOf(await handSigned());
      const faults = {
        v: 2,
        signer: "0x1",
        agentId: 1,
        issuedAt: "1",
        expiresAt: 1.5,
        nonce: "0x00",
        signature: "0xa",
        request: null,
      };
      for (const [field, value] of Object.entries(faults)) {
        const [status, reason] = outcome(await ask(headerOf({ ...good, [field]: value })));
        assert.equal(status, 401);
        assert.ok(reason.startsWith(`The signature's envelope is malformed (${field}: `), reason);
      }
    });

    it("holds a request to 120 s and a session to 600, both in date (ENT-12, ENT-13, ENT-14)", async () => {
      for (const [claims, reason] of [
        [{ life: 120, request: asking }, undefined],
        [{ life: 600 }, undefined],
        [{ from: 60 }, undefined],
        [{ life: 121, request: asking }, "A signed Request lives 1 to 120 seconds, and this one 121."],
        [{ life: 601 }, "A signed Session lives 1 to 600 seconds, and this one 601."],
        [{ life: 0 }, "A signed Session lives 1 to 600 seconds, and this one 0."],
        [{ from: 70 }, "The signature is dated in the future. Check your clock, and count in seconds."],
        [{ from: -61 }, "The signature has expired. Sign again."],
      ]) {
        assert.deepEqual(outcome(await ask(await handSigned(claims))), [reason ? 401 : 200, reason]);
      }
    });

    it("holds a request to its method, path and body, and spends no nonce on a mismatch (ENT-14)", async () => {
      const path = "/api/deed?mode=simulate";
      const as = await handSigned({ request: { method: "post", path, bodyHash: hashOf("{}") } });
      for (const [sentTo, options, reason] of [
        [path, {}, "The signature is for another method."],
        ["/api/deed", { body: "{}" }, "The signature is for another path. The query is part of it."],
        [path, { body: "{ }" }, "The signature is for another body."],
      ]) {
        assert.deepEqual(outcome(await node.send(sentTo, { ...options, as })), [401, reason]);
      }
      assert.equal((await node.send(path, { body: "{}", as })).body.ok, true);
    });

    it("refuses a signature by another key, for another cell or chain, or of other claims (ENT-14)", async () => {
      const { address: operator } = node.test.keys.operator;
      const bound = envelopeOf(await handSigned({ request: asking }));
      assert.deepEqual(outcome(await ask(headerOf({ ...bound, signer: operator }))), notBy(operator));

      for (const as of [
        await handSigned({ callee: { ...cell, chainId: 1 } }),
        await handSigned({ callee: { ...cell, account: operator } }),
        headerOf({ ...bound, request: undefined }),
        headerOf({ ...bound, expiresAt: bound.expiresAt + 1 }),
        headerOf({ ...bound, signature: "0x" }),
        headerOf({ ...bound, signature: `0x${"00".repeat(65)}` }),
      ]) {
        assert.deepEqual(outcome(await ask(as)), notBy(stranger.address));
      }
    });
  });

  describe("nonces", () => {
    const nonces = () => node.test.cell.store.db.selectFrom("nonces").selectAll().execute();

    it("lets a request work once: sent at once, respelled, or after a restart (ENT-12)", async () => {
      const as = await handSigned({ request: asking });
      const answers = await Promise.all(Array.from({ length: 5 }, () => ask(as)));
      assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 401, 401, 401, 401]);

      await node.restart();
      const { nonce, ...rest } = envelopeOf(as);
      const respelled = { ...rest, signer: stranger.address, nonce: nonce.toUpperCase(), agentId: "1" };
      for (const again of [as, headerOf(respelled)]) assert.deepEqual(outcome(await ask(again)), USED);
      assert.equal((await ask(await handSigned({ request: asking, nonce, key: newKey() }))).status, 200);
    });

    it("lets a session be reused, and stores nothing for it (ENT-13)", async () => {
      const [as, before] = [await handSigned(), await nonces()];
      for (let use = 0; use < 2; use++) assert.equal((await ask(as)).status, 200);
      assert.deepEqual(await nonces(), before);
    });

    it("refuses a request that expired while it was being checked (ENT-12)", async () => {
      const late = { signer: stranger.address, nonce: zeroHash, expiresAt: unixNow() - 1 };
      await assert.rejects(consumeNonce(node.test.cell.store, late, "granted"), {
        message: "The signature has expired. Sign again.",
      });
    });

    it("bounds what signers without a grant leave behind, and goes on serving the others (ENT-7)", async () => {
      const { db, name } = node.test.cell.store;
      const flood = { cell: name, signer: "flood", holder: "stranger", expires_at: unixNow() + 100 };
      await db.deleteFrom("nonces").execute();
      const rows = Array.from({ length: MAX_STRANGER_NONCES - 1 }, (_, nonce) => ({ ...flood, nonce }));
      await db.insertInto("nonces").values(rows).execute();

      assert.deepEqual([await grantOf(newKey()), await grantOf(newKey())], ["build caller", 429]);
      assert.equal((await nonces()).length, MAX_STRANGER_NONCES);
      assert.equal(await grantOf(node.test.keys.operator), "act operator");
      assert.equal((await ask(await handSigned())).status, 200);

      await db
        .updateTable("nonces")
        .set({ expires_at: unixNow() - 1 })
        .execute();
      assert.equal(await grantOf(newKey()), "build caller");
      assert.equal((await nonces()).length, 1);
    });

    it("keeps a stranger's decisions out of the lasting record (ENT-7)", async () => {
      const before = await node.test.cell.store.decisions.count();
      for (const as of [undefined, await handSigned()]) {
        assert.equal((await node.send("/api/deed?mode=simulate", { body: {}, as })).body.ok, true);
      }
      assert.equal(await node.test.cell.store.decisions.count(), before);
    });
  });

  describe("grants", () => {
    after(() => node.restart());

    it("gives the operator and the owner everything but admin, and the guardian nothing (ENT-15)", async () => {
      const { owner, operator, guardian } = node.test.keys;
      await node.restart({ signers: { allow: [{ address: operator.address, level: "read" }], default: "none" } });
      assert.deepEqual(await Promise.all([owner, operator, guardian].map((key) => grantOf(key))), [
        "act operator",
        "act operator",
        403,
      ]);
    });

    it("takes an address before an agent, an agent before standing, and then the default (ENT-15)", async () => {
      const { chain, world } = node.test;
      const [issuer, listed, holder, known, barely] = chain.wallets.slice(1);
      const { registry } = world.identity;
      const register = async (wallet) =>
        registry.event("Registered", await wallet.do(registry.call("register", []))).agentId;
      const [first, second] = [await register(listed), await register(holder)];

      const descriptor = attestedDescriptor({
        name: "Known",
        description: "Known.",
        dimensions: ["behavioral"],
        ...ladder(["no", "a little", "well"]),
      });
      const schemeId = await runFlow("", registerScheme(issuer.actor, world.standing, descriptor));
      for (const [{ address }, level] of [
        [listed, 2],
        [holder, 2],
        [known, 2],
        [barely, 1],
      ]) {
        const subject = accountSubject(31337, address);
        await runFlow("", attest(issuer.actor, world.standing, { subject, schemeId, level, expiresAt: 0n }));
      }

      const allow = [
        ...[first, second, 999n].map((id) => ({ agentId: String(id), level: "build", visibility: "operator" })),
        { address: listed.address.toLowerCase() },
      ];
      await node.restart({
        identity: { standing: { schemeId, issuers: [issuer.address] } },
        signers: { allow, standing: { minLevel: 2, visibility: "public" }, default: "read" },
      });

      assert.equal(await grantOf(listed.account, { agentId: first }), "act caller");
      assert.equal(await grantOf(holder.account, { agentId: second }), "build operator");
      assert.equal(await grantOf(holder.account), "act public");
      assert.equal(await grantOf(known.account), "act public");
      assert.equal(await grantOf(barely.account), "read caller");
      for (const agentId of [second, 999n]) assert.equal(await grantOf(stranger, { agentId }), "read caller");

      const consent = { newWallet: barely.address, owner: holder.address, deadline: (await chain.now()) + 200n };
      const agent = { chainId: 31337, registry: registry.address, agentId: second };
      const signature = await barely.account.signTypedData(agentWalletTypedData(agent, consent));
      await holder.do(registry.call("setAgentWallet", [second, barely.address, consent.deadline, signature]));
      assert.equal(await grantOf(barely.account, { agentId: second }), "build operator");
    });

    it("lets a session build at most, unless the file says otherwise (ENT-16)", async () => {
      const as = await signRequest({ signer: node.test.keys.operator, cell });
      const act = async () => outcome(await node.send("/api/deed", { body: {}, as }));
      await node.restart();
      assert.deepEqual(await act(), [403, "permission"]);
      assert.equal((await ask(as)).body.caller.level, "build");

      await node.restart({ signers: { actsNeedRequestBinding: false } });
      assert.deepEqual(await act(), [200, undefined]);
    });

    it("answers 503 rather than a lesser grant when the chain cannot say (ENT-15)", async () => {
      node.test.cell.chain.pace.retries = 0;
      assert.equal(await node.whileChainIsSilent(() => grantOf(node.test.keys.operator)), 503);
    });
  });

  describe("contract signers", () => {
    let second;
    const signerOf = (sign, role) => ({
      address: second.cell.address,
      signTypedData: (typed) => sign(second.keys[role], second.cell.account, typed),
    });
    const asOwnerOf = async ({ chain, keys }, call) => {
      await chain.rpc("hardhat_impersonateAccount", keys.owner.address);
      await chain.rpc("eth_sendTransaction", { from: keys.owner.address, to: call.to, data: call.data });
    };

    before(async () => {
      second = await startCell({ on: node.test });
      await node.restart({ signers: { allow: [{ agentId: String(second.identity.agentId) }] } });
    });
    after(() => second.close());

    it("verifies another cell by ERC-1271, and grants to its agent (ENT-14, ENT-15)", async () => {
      const as = await signedWho(signerOf(signAsOwner, "owner"), { agentId: second.identity.agentId });
      const caller = { id: `signer:${second.cell.address}`, level: "act", visibility: "caller", via: "signature" };
      assert.deepEqual((await ask(as)).body.caller, caller);
      assert.deepEqual(outcome(await ask(as)), USED);
      assert.deepEqual(
        outcome(await ask(await signedWho(signerOf(signAsOwner, "guardian")))),
        notBy(second.cell.address),
      );
    });

    it("takes that cell's operator only while its owner allows such signatures (ENT-14)", async () => {
      const signer = signerOf(signAsOperator, "operator");
      const allow = (isOpen) =>
        asOwnerOf(second, setSigningRule(second.cell.account, callForm(cell, "Request"), isOpen));
      await asOwnerOf(second, second.cell.account.call("setOperatorSigning", [true]));
      assert.equal(await grantOf(signer), 401);
      await allow(true);
      assert.equal(await grantOf(signer), "build caller");
      await allow(false);
      assert.equal(await grantOf(signer), 401);
    });

    it("refuses a contract that reverts, spins or only echoes its input (ENT-14)", async () => {
      const [reverting, spinning, echoing] = ["0x5f5ffd", "0x5b5f56", "0x365f5f37365ff3"];
      for (const code of [reverting, spinning, echoing]) {
        const { address } = newKey();
        await node.test.chain.rpc("hardhat_setCode", address, code);
        await node.test.chain.rpc("evm_mine");
        const as = await signedWho({ address, signTypedData: async () => "0x00" });
        assert.deepEqual(outcome(await ask(as)), notBy(address));
      }
    });

    it("takes the grant from an operator's key that is rotated out while the node runs (ENT-15)", async () => {
      const {
        keys,
        cell: { account },
      } = node.test;
      assert.equal(await grantOf(keys.operator), "act operator");
      await asOwnerOf(node.test, account.call("setOperator", [newKey().address]));
      assert.equal(await grantOf(keys.operator), "build caller");
    });
  });
});
