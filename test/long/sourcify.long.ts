// One compile of everything serves both checks. From a clean clone: npx mocha test/long/sourcify.long.ts
import assert from "node:assert/strict";
import { bundleHash } from "../../core/world/bundle.ts";
import { reproduceBundle } from "../../tasks/bundle/reproduce.ts";
import { compile } from "../../tasks/bundle/solc.ts";
import { hashOfText } from "../../tasks/bundle/sources.ts";
import { startSourcify } from "../doctor/sourcify.ts";
import { serveWorld } from "../doctor/support.ts";
import { scratchFoga } from "../support/foga.ts";

describe("the whole bundle", function () {
  this.timeout(3_600_000);

  const outputs = new Map();
  function compileOnce(input, file) {
    const key = hashOfText(JSON.stringify([input, file]));
    if (!outputs.has(key)) outputs.set(key, compile(input, file));
    return outputs.get(key);
  }

  it("verifies every contract of a world on a server that compiles what it is sent (WLD-8)", async () => {
    const served = await serveWorld();
    const sourcify = await startSourcify(served.rpc, compileOnce);
    const args = ["--sourcify", "--network", "rpc", "--world", served.bookPath, "--server", sourcify.url, "--json"];
    const { code, stdout, stderr } = await scratchFoga().run(["world", "verify", ...args], {
      FOGA_RPC_URL: served.url,
    });
    await Promise.all([sourcify.stop(), served.stop()]);

    const entries = Object.values(served.book.contracts);
    assert.deepEqual([code, JSON.parse(stdout).summary], [0, { exact_match: entries.length }], stderr);
    for (const { address, contract, deployment } of entries) {
      const { name, constructorArguments } = sourcify.verified.get(address);
      assert.deepEqual([name, constructorArguments !== "0x"], [contract, deployment.args.length > 0]);
    }
  });

  it("compiles to its own hash (WLD-2)", async () => {
    const { faults, rebuiltHash } = await reproduceBundle({ compile: compileOnce });
    assert.deepEqual([faults, rebuiltHash], [[], bundleHash()]);
  });
});
