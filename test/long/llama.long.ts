import assert from "node:assert/strict";
import { tinyGguf } from "../models/gguf.ts";
import { fileOf } from "../models/stand-in.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";

// LLAMA_SERVER is the path of a real llama-server.
describe("llama.cpp itself", () => {
  it("is pinned and served, and does not qualify with a model that says nothing", async function () {
    const { LLAMA_SERVER } = process.env;
    if (!LLAMA_SERVER) this.skip();
    this.timeout(0);
    const foga = scratchFoga();
    const code = (...args) => foga.run(["code", ...args, "--json"], { FOGA_CACHE_DIR: cache });
    const cache = scratchDir();

    const weights = fileOf(tinyGguf(), "tiny.gguf");
    const added = await code("profile", "add", "tiny", "--server", LLAMA_SERVER, "--weights", weights);
    assert.equal(added.code, 0, added.stderr);

    const tried = await code("qualify");
    assert.equal(tried.code, 3, tried.stderr);
    // A run gets this far only if the server took our key and our tools, and we its reply.
    const details = JSON.parse(tried.stdout).results.map(({ detail }) => detail);
    assert.deepEqual(details, Array(4).fill("Nothing was changed outside the protected paths."));
  });
});
