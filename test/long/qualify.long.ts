import assert from "node:assert/strict";
import { calls, says, sh } from "../harness/support.ts";
import { archiveOf, digest, serveFiles, weightsFor } from "../models/stand-in.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";
import { MODEL_KEY, serveModel } from "../support/models.ts";

/** What a capable model would do in each trial, in their order. */
const SOLUTIONS = [
  "echo 'export const lastPage = (items, perPage) => Math.max(1, Math.ceil(items / perPage));' > pages.mjs",
  `echo 'export const dollars = (cents) => "$" + (cents / 100).toFixed(2);' > lib/money.mjs`,
  `echo 'export const slug = (title) => (title.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");' > slug.mjs`,
  "sed -i.old s/calc/area/g shape.mjs floor.mjs && rm *.old",
];

describe("code profile and code qualify, on a stand-in server", () => {
  it("refuses a wrong digest, pins the right one, and qualifies only what passes every trial", async function () {
    this.timeout(0);
    const [host, model] = [await serveFiles(), await serveModel("openai-compatible")];
    const [foga, FOGA_CACHE_DIR] = [scratchFoga(), scratchDir()];
    async function code(...args) {
      const { code, stdout, stderr } = await foga.run(["code", ...args, "--json"], { FOGA_CACHE_DIR });
      assert.doesNotMatch(stdout + stderr, /s3cret/);
      return { code, ...JSON.parse(stdout) };
    }
    const server = host.offer("llama.tar.gz", archiveOf());
    const weights = host.offer("w.gguf", weightsFor({ upstream: model.url, key: MODEL_KEY }));
    const add = ["profile", "add", "small", "--server", server.source, "--server-sha256", server.sha256];
    const addWith = (sha256) => code(...add, "--weights", weights.source, "--weights-sha256", sha256);

    try {
      assert.equal((await addWith(digest("other"))).name, "WrongDigest");
      assert.equal((await addWith(weights.sha256.toUpperCase())).isDefault, true);

      model.script.push(...SOLUTIONS.flatMap((line) => [calls(sh(line)), says()]));
      assert.equal((await code("qualify")).code, 0);
      assert.equal((await code("profile", "list")).profiles[0].isQualified, true);

      // No trial passes as it stands.
      const idle = [calls(sh("touch note")), says(), says(), says()];
      model.script.push(...SOLUTIONS.flatMap(() => idle));
      const { code: exit, results } = await code("qualify");
      assert.deepEqual(
        [exit, results.map(({ detail }) => detail)],
        [3, Array(4).fill("`node test.mjs` exited with 1.")],
      );
      assert.deepEqual(host.asked, ["llama.tar.gz", "w.gguf", "w.gguf"]);
    } finally {
      host.close();
      model.close();
    }
  });
});
