import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stub } from "../../agent/models/stub.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { runCell } from "../../tasks/node/run.ts";
import { outputOf } from "../gates/market.ts";
import { call, connectHttp, INPUT, SKILL, serveCell } from "../protocols/support.ts";
import { scratchFoga } from "../support/foga.ts";
import { send } from "../support/http.ts";
import { assertRefused } from "../support/project.ts";
import { until } from "../support/waiting.ts";
import { grant, held, listen, rule } from "./support.ts";

describe("a hold at each entrance", () => {
  let served;
  let rig;
  before(async () => {
    served = await serveCell();
    rig = served.rig;
    const policy = { budget: { dailyValueWei: "2 ETH", perOperationValueWei: "1 ETH" } };
    await served.restart(() => rig.reopen({ config: { policy } }));
    outputOf(await rig.invoke("token_open", { token: "ETH" }));
  });
  after(() => served.close());

  const post = (who, path, body, more) =>
    send(served.url, path, { body, headers: { ...served.headersOf(who), ...more } });
  const holdsOf = async (status) => outputOf(await rig.invoke("hold_list", { status })).holds;
  const isPaid = async (tokenId) => (await rig.world.tenders.token.read("completionsOf", [BigInt(tokenId)])) === 1n;
  const minting = (rewardWei) => ({
    skill: SKILL,
    packageHash: served.packageHash,
    input: INPUT,
    answerHash: sha256Text(randomUUID()),
    rewardWei,
    submitIn: 3600,
    settleIn: 7200,
  });

  it("holds an agent's large spend over MCP, and runs it once when a signature comes over HTTP", async () => {
    const client = await connectHttp(served, "agent");
    const [input, before] = [minting("0.3 ETH"), await served.balance()];
    const { isError, content } = await client.callTool({ name: "tender_mint", arguments: input });
    const [, holdId] = /^held: .*, hold (\w+)\)$/.exec(content[0].text);
    assert.deepEqual([isError, await served.balance()], [true, before]);

    const waiting = call(client, "hold_status", { holdId, waitSeconds: 20 });
    const { toSign } = (await call(client, "hold_status", { holdId })).result;
    const signature = await rig.keys.owner.signTypedData(toSign.approve);
    assert.equal((await post("other", "/api/hold_status", { holdId })).body.output, null);
    outputOf((await post("builder", "/api/hold_approve", { holdId, signature })).body);

    assert.equal((await waiting).result.status, "released");
    assert.equal((await call(client, "tender_mint", input)).idempotent, true);
    assert.equal(await served.balance(), before - 3n * 10n ** 17n);
    await client.close();
  });

  it("answers held over HTTP", async () => {
    const hold = held((await post("agent", "/api/tender_mint", minting("0.3 ETH"))).body);
    assert.equal((await post("agent", "/api/hold_veto", { holdId: hold.holdId })).body.output.status, "withdrawn");
  });

  it("needs input over A2A, across a restart, until it is approved, vetoed or cancelled", async () => {
    await grant(rig, { holder: "key:other", capabilities: ["tender_submit"], witness: "human" });
    const rpc = async (method, params) =>
      (await post("other", "/a2a", { jsonrpc: "2.0", id: 1, method, params }, { "a2a-version": "1.0" })).body.result;
    async function reaching({ id }, state) {
      await until(async () => (await rpc("GetTask", { id })).status.state === `TASK_STATE_${state}`);
      return (await rpc("GetTask", { id })).status.message.parts[1]?.data.foga;
    }
    async function order() {
      const tokenId = await served.post();
      const parts = [{ data: { foga: { mode: "tender", tokenId } } }];
      const { task } = await rpc("SendMessage", { message: { messageId: randomUUID(), role: "ROLE_USER", parts } });
      return { tokenId, id: task.id, holdId: (await reaching(task, "INPUT_REQUIRED")).holdId };
    }

    const [approved, vetoed, cancelled] = [await order(), await order(), await order()];
    await served.restart();
    outputOf(await rule(rig, "approve", approved));
    outputOf(await rule(rig, "veto", vetoed));
    await rpc("CancelTask", { id: cancelled.id });

    await reaching(approved, "COMPLETED");
    assert.match((await reaching(vetoed, "REJECTED")).reason, /was vetoed/);
    await reaching(cancelled, "CANCELED");
    assert.deepEqual(await Promise.all([approved, vetoed, cancelled].map(({ tokenId }) => isPaid(tokenId))), [
      true,
      false,
      false,
    ]);
    assert.deepEqual(await holdsOf("waiting"), []);
  });

  it("holds what the runner's model proposes", async () => {
    await grant(rig, { holder: "runner", capabilities: ["tender_submit"], witness: "human" });
    const node = await runCell(rig.catalog, { model: stub, http: false, ticks: 1 });
    await node.finished;
    await node.stop();

    const [hold] = await holdsOf("waiting");
    const [, tokenId] = hold.jobId.split(":");
    assert.deepEqual([hold.caller, await isPaid(tokenId)], ["runner", false]);
    outputOf(await rule(rig, "approve", hold));
    assert.equal(await isPaid(tokenId), true);
  });

  it("shows a hostile reason as text in the terminal, and is approved there by a cold key alone", async () => {
    const judge = await listen();
    judge.reply = { verdict: "hold", reason: "\u001b[2J\u009b31m\u202e<b>fine</b>\nApproved." };
    await served.restart(() => rig.reopen({ config: { governance: { judge: { url: judge.url } } } }));
    await rig.serveRpc();
    const { run } = scratchFoga();
    const keys = { FOGA_OPERATOR_KEY: rig.privateKeys.operator };
    const foga = (words, env = keys) => run([...words, "--cell", rig.configPath], env);

    try {
      const asked = await foga(["cell", "aid_heartbeat"]);
      const [, holdId] = /hold approve (\w+)/.exec(asked.stdout);
      const listed = await foga(["hold", "list", "--status", "waiting"]);
      for (const { stdout } of [asked, listed]) {
        assert.ok(stdout.includes(String.raw`"\u001b[2J 31m <b>fine</b>\nApproved."`), stdout);
      }
      assert.deepEqual([asked.code, listed.code], [3, 0]);

      assert.match(
        (await foga(["hold", "approve", holdId])).stderr,
        /needs the owner's key\.\n.*`foga hold sign` there/,
      );
      const alone = await foga(["hold", "approve", holdId], { ...keys, FOGA_OWNER_KEY: keys.FOGA_OPERATOR_KEY });
      assert.match(alone.stdout, /Refused at hold: The operator's key decides no hold/);
      const approved = await foga(["hold", "approve", holdId], { ...keys, FOGA_OWNER_KEY: rig.privateKeys.owner });
      assert.match(approved.stdout, /Signing to approve: cli asks for aid_heartbeat.*It is done\./s);
    } finally {
      judge.close();
    }
  });

  it("is signed for on a machine that has only the wallet, which signs a ruling and nothing else", async () => {
    const [laptop, keys] = [scratchFoga(), { FOGA_GUARDIAN_KEY: rig.privateKeys.guardian }];
    const { holdId } = held(await rig.invoke("lease_request", { holder: "key:agent", hours: 1 }));
    const shown = await rig.invoke("hold_status", { holdId });
    async function sign(approve, ...flags) {
      writeFileSync(join(laptop.cwd, "hold.json"), JSON.stringify({ output: { toSign: { approve } } }));
      return laptop.run(["hold", "sign", "hold.json", "--role", "guardian", ...flags], keys);
    }

    const { approve, veto } = shown.output.toSign;
    const permit = {
      ...approve,
      primaryType: "Permit",
      types: { Permit: [] },
      domain: { ...approve.domain, name: "USD" },
    };
    const { stdout } = await sign(permit, "--veto");
    assert.ok(stdout.includes(`Signing to veto: ${shown.output.summary}`), stdout);
    assert.ok(
      stdout.includes(`hold veto ${holdId} --signature ${await rig.keys.guardian.signTypedData(veto)}`),
      stdout,
    );
    assertRefused(await sign({ ...approve, message: {} }), /^hold.json is not a hold: /, /hold show ID --json/);

    const { signature } = JSON.parse((await sign(approve, "--json")).stdout);
    assert.equal(outputOf(await rig.invoke("hold_approve", { holdId, signature })).status, "released");
  });
});
