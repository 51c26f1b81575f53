import assert from "node:assert/strict";
import { openModel } from "../../agent/models/open.ts";
import { modelBook } from "../../node/runner/model-book.ts";
import { modelChecks } from "../../tasks/preflight/model-checks.ts";
import { MODEL_KEY, serveModel } from "../support/models.ts";
import { call, startWorkplace } from "./support.ts";

describe("model adapters", () => {
  let rig;

  before(async () => {
    rig = await startWorkplace();
    await rig.reopen({ config: { runtime: { model: { dailyCalls: 1000 } } } });
  });
  after(() => rig.close());

  it("name the setting that is missing (NODE-25)", async () => {
    await assert.rejects(openModel({ provider: "anthropic" }, { ANTHROPIC_API_KEY: "k" }), /needs a model's name/);
    await assert.rejects(openModel({ provider: "anthropic", model: "m" }, { ANTHROPIC_API_KEY: " " }), /needs a key/);
    await assert.rejects(openModel({ provider: "openai-compatible", model: "m" }, {}), /needs a server's URL/);
  });

  it("have their rows in the preflight (NODE-33)", async () => {
    const model = { ...rig.cell.config.runtime.model, provider: "anthropic", model: "m", dailyCalls: 0 };
    const cell = { ...rig.cell, config: { runtime: { model } } };
    await assert.rejects(modelChecks.settings(cell, { env: {} }), /needs a key/);
    assert.equal((await modelChecks.settings(cell, { env: { ANTHROPIC_API_KEY: "k" } })).verdict, "Pass");
    assert.equal((await modelChecks.budget(cell)).verdict, "Warn");
  });

  for (const provider of ["anthropic", "openai-compatible"]) {
    describe(provider, () => {
      let server;
      let tender;

      const open = (timeoutSeconds = 60) => openModel({ provider, model: "test-model", timeoutSeconds }, server.env);

      /** A tick in which the server gives these answers first. Nothing may be sent in it. */
      async function fruitless(script, timeoutSeconds) {
        const sent = await rig.sentByOperator();
        server.script.push(...script);
        const tick = await rig.tick(await open(timeoutSeconds));
        assert.equal(await rig.sentByOperator(), sent);
        server.script.length = 0;
        return tick;
      }

      before(async () => {
        [server, tender] = [await serveModel(provider), await rig.offer()];
      });
      after(() => server.close());

      it("journals a timeout, a lasting 429 and a cut-off answer, and does nothing (NODE-22)", async () => {
        assert.match((await fruitless([{ isSilent: true }], 0.2)).failure, /gave no answer in 0.2 s/);
        assert.match((await fruitless(Array(3).fill({ status: 429 }))).failure, /failed with status 429: Not now/);

        const cut = await fruitless([{ blocks: [call("aid_heartbeat")], isCutOff: true }]);
        assert.match(cut.failure, /was cut off \(length\)/);
        assert.deepEqual([cut.decisions, cut.entry.tokens], [[], 1050]);
      });

      it("records a malformed and an unknown call, and tells the model (NODE-21)", async () => {
        const blocks = [call("tender_submit", '{"tokenId": '), call("make_money")];
        const { entry, failure } = await fruitless([{ blocks }, { blocks: [{ type: "text", text: "Sorry." }] }]);

        assert.equal(failure, undefined);
        const refusals = entry.refusals.map(({ capability, gate }) => `${capability} ${gate}`);
        assert.deepEqual(refusals, ["tender_submit input", "null permission"]);
        assert.match(JSON.stringify(server.requests.at(-1)), /There is no such capability/);
      });

      it("keeps the key out of a failure, and does not follow a redirect with it (NODE-25)", async () => {
        const { failure } = await fruitless([{ status: 401, message: `${MODEL_KEY} is revoked.` }]);
        assert.match(failure, /status 401: \[key\] is revoked/);

        const other = await serveModel(provider);
        const location = other.url + (provider === "anthropic" ? "/v1/messages" : "/v1/chat/completions");
        const moved = await fruitless([{ status: 307, headers: { location } }]).finally(other.close);
        assert.match(moved.failure, /status 307/);
        assert.deepEqual(other.requests, []);
      });

      it("earns a tender through a 429 and a 500, and counts calls and tokens (NODE-25)", async () => {
        const before = await modelBook(rig.cell, rig.cell.store);
        server.script.push({ status: 429 }, { status: 500 });
        const { decisions } = await rig.tick(await open());

        assert.ok(await rig.isPaid(tender));
        const { calls, tokens } = await modelBook(rig.cell, rig.cell.store);
        assert.deepEqual([calls - before.calls, tokens - before.tokens], [4, 4200]);
        assert.deepEqual([decisions[2].model.provider, decisions[2].model.model], [provider, "test-model"]);
      });
    });
  }
});
