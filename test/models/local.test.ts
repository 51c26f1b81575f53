import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { obtain } from "../../agent/models/local/cache.ts";
import * as profiles from "../../agent/models/local/profile.ts";
import { recordQualification, standingOf } from "../../agent/models/local/qualification.ts";
import { pinStack, serveProfile } from "../../agent/models/local/stack.ts";
import { TRIALS } from "../../agent/models/local/trials.ts";
import { serverIn } from "../../agent/models/local/unpack.ts";
import { chooseModel } from "../../tasks/code/model.ts";
import { scratchDir } from "../support/files.ts";
import { MODEL_KEY, serveModel } from "../support/models.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { archiveOf, digest, fileOf, SERVER, serveFiles, weightsFor } from "./stand-in.ts";

const PROMPT = { system: "Be brief.", tools: [], messages: [{ role: "user", blocks: [{ type: "text", text: "Hi" }] }] };

describe("local models", () => {
  const { FOGA_HOME } = process.env;
  let host, upstream, weights, options;
  const kept = () => readdirSync(options.cacheDir, { recursive: true, withFileTypes: true }).filter((e) => e.isFile());

  before(async () => {
    [host, upstream] = [await serveFiles(), await serveModel("openai-compatible")];
    weights = weightsFor({ upstream: upstream.url, key: MODEL_KEY });
  });
  beforeEach(() => {
    process.env.FOGA_HOME = scratchDir();
    options = { cacheDir: scratchDir() };
    host.asked.length = 0;
  });
  after(() => {
    if (FOGA_HOME === undefined) delete process.env.FOGA_HOME;
    else process.env.FOGA_HOME = FOGA_HOME;
    host.close();
    upstream.close();
  });

  describe("the cache", () => {
    it("fetches a file once, with progress, and does not hash it again", async () => {
      const steps = [];
      const watched = { ...options, onProgress: (step) => steps.push(step) };
      const wanted = host.offer("w.gguf", weights);
      const first = await obtain(wanted, watched);
      assert.deepEqual(await obtain(wanted, watched), first);
      assert.deepEqual(readFileSync(first.path), weights);
      assert.deepEqual(host.asked, ["w.gguf"]);
      assert.deepEqual(
        steps.map(({ doing, name, done }) => [doing, name, done]),
        [["Fetching", "w.gguf", weights.length]],
      );
    });

    it("refuses a wrong digest or size, and keeps nothing", async () => {
      const wanted = host.offer("w.gguf", weights);
      const other = digest("other");
      for (const [change, why] of [
        [{ sha256: other }, `its SHA-256 is ${wanted.sha256}, not ${other}`],
        [{ size: 5 }, "it has more than 5 bytes"],
        [{ size: 500 }, `it has ${weights.length} bytes, not 500`],
      ]) {
        const message = `w.gguf is not the pinned file: ${why}.`;
        await assert.rejects(obtain({ ...wanted, ...change }, options), { name: "WrongDigest", message });
      }
      assert.deepEqual(kept(), []);
    });

    it("names a missing file without the query of its URL", async () => {
      const wanted = host.offer("gone.gguf", weights);
      delete host.files["gone.gguf"];
      await assert.rejects(obtain(wanted, options), { message: "127.0.0.1 answered 404 for gone.gguf." });
    });

    it("gives all who ask at once the same whole file", async () => {
      const bytes = Buffer.alloc(3_000_000, "weights");
      const wanted = host.offer("large.gguf", bytes);
      const copies = await Promise.all([1, 2, 3].map(() => obtain(wanted, options)));
      assert.equal(new Set(copies.map(({ path }) => path)).size, 1);
      assert.equal(digest(readFileSync(copies[0].path)), wanted.sha256);
      assert.deepEqual(readdirSync(join(options.cacheDir, "models/drafts")), []);
    });

    it("fetches again a copy that has changed, and refuses a local file that has", async () => {
      const wanted = host.offer("w.gguf", weights);
      const { path } = await obtain(wanted, options);
      chmodSync(path, 0o644);
      appendFileSync(path, "!");
      assert.deepEqual(readFileSync((await obtain(wanted, options)).path), weights);

      const source = fileOf("one", "local.gguf");
      const { size, sha256 } = await obtain({ source }, options);
      writeFileSync(source, "four");
      await assert.rejects(obtain({ source, size, sha256 }, options), {
        message: "local.gguf is not the pinned file: it has more than 3 bytes.",
      });
    });
  });

  describe("an archive", () => {
    needsSandbox();
    const unpacked = async (bytes) => serverIn(await obtain(host.offer("llama.tar.gz", bytes), options), options);

    it("is unpacked for two at once, and again when a file in it has changed", async () => {
      const archive = archiveOf();
      const [program, same] = await Promise.all([unpacked(archive), unpacked(archive)]);
      assert.equal(program, same);
      appendFileSync(program, "// changed");
      assert.equal(readFileSync(await unpacked(archive), "utf8"), SERVER);
    });

    it("cannot write outside its folder, or keep a link that leads there", async () => {
      const outside = scratchDir();
      const through = archiveOf((folder) => {
        symlinkSync(outside, join(folder, "door"));
        fileOf("planted", "room/planted", folder);
        return ["--transform=s,^room,door,", "door", "room/planted"];
      });
      await assert.rejects(
        unpacked(through),
        /^FogaError: The server's archive cannot be unpacked: "tar: door\/planted/,
      );
      assert.deepEqual(readdirSync(outside), []);

      const linking = archiveOf((folder) => symlinkSync(outside, join(folder, "build/bin/libggml.so")) ?? []);
      await assert.rejects(unpacked(linking), {
        message: 'The server\'s archive has a link that leads out of it, "libggml.so".',
      });
      assert.ok(!existsSync(join(options.cacheDir, "models", `${digest(linking)}.unpacked`)));
    });
  });

  describe("a profile", () => {
    const partsWith = (bytes, name = "bad.gguf") => ({
      server: host.offer("llama-server", SERVER),
      weights: host.offer(name, bytes),
      contextSize: 4096,
    });
    const add = (name, stack) => profiles.addProfile(name, async () => stack);
    let stack;
    before(async () => {
      stack = await pinStack(partsWith(weights, "good.gguf"), { cacheDir: scratchDir() });
    });

    it("serves its model through the OpenAI-compatible adapter", async () => {
      assert.deepEqual([stack.weights.size, stack.weights.sha256], [weights.length, digest(weights)]);
      upstream.script.push({ blocks: [{ type: "text", text: "Hello." }] });
      const { model, close } = await serveProfile(await add("small", stack), options);
      const reply = await model.respond(PROMPT, new AbortController().signal).finally(close);
      assert.deepEqual(reply.blocks, [{ type: "text", text: "Hello." }]);
    });

    it("is not pinned if its parts do not start together", async () => {
      await assert.rejects(pinStack(partsWith(Buffer.from("<html>")), options), {
        message: "bad.gguf is not a GGUF file.",
      });
      await assert.rejects(
        profiles.addProfile("broken", () => pinStack(partsWith(weightsFor({})), options)),
        { message: "The model's server ended (1). Its last words: failed to load model" },
      );
      assert.deepEqual(await profiles.profileNames(), []);
    });

    it("is refused on another kind of machine", async () => {
      await assert.rejects(serveProfile({ ...stack, name: "far", host: "aix-ppc64" }, options), {
        message: `The profile far pins a server for aix-ppc64, and this machine is ${profiles.THIS_HOST}.`,
      });
    });

    it("is the default if it is the first, and is never overwritten", async () => {
      await add(" Small ", stack);
      await add("large", stack);
      assert.equal(await profiles.defaultProfileName(), "small");
      await assert.rejects(add("SMALL", stack), { message: "There is a profile small already." });
      await assert.rejects(add("../up", stack), { message: '"../up" cannot name a profile.' });
      await profiles.selectProfile("large");
      await profiles.removeProfile("large");
      assert.equal(await profiles.defaultProfileName(), undefined);
    });

    it("is qualified only as a whole, and never under an override or as an outside endpoint", async () => {
      const profile = await add("small", stack);
      const results = TRIALS.map(({ name }) => ({ trial: name, isPassed: true, detail: "" }));
      await recordQualification(profile, results);
      const another = { ...stack.server, sha256: digest("another") };
      for (const change of [{ server: another }, { weights: another }, { contextSize: 8192 }, { host: "aix-ppc64" }]) {
        assert.equal((await standingOf({ ...profile, ...change })).isQualified, false);
      }

      async function standingWith(args) {
        const { standing, close } = await chooseModel({ ...options, ...args }, { line() {} });
        await close();
        return standing.isQualified || standing.why;
      }
      assert.equal(await standingWith({}), true);
      assert.equal(await standingWith({ contextSize: "8192" }), "--context-size overrides the profile");
      const outside = { modelName: "small", baseUrl: upstream.url };
      assert.equal(await standingWith(outside), "an outside endpoint can change what it serves");

      await recordQualification(profile, results.with(0, { ...results[0], isPassed: false }));
      assert.match((await standingOf(profile)).why, /^small passed 3 of 4 trials/);
    });
  });

  it("gives a server none of our environment, and leaves none behind when killed", async () => {
    const settings = { program: fileOf(SERVER), weights: fileOf(weights), contextSize: 4096 };
    const script = `
      import { startServer } from "${import.meta.resolve("../../agent/models/local/server.ts")}";
      console.log((await startServer(${JSON.stringify(settings)})).baseUrl);`;
    const env = { ...process.env, LLAMA_ARG_CTX_SIZE: "1" };
    const owner = spawn(process.execPath, ["--input-type=module", "-e", script], { env });
    const self = new URL("/self", String(await once(owner.stdout, "data")));
    const seen = await (await fetch(self)).json();
    owner.kill("SIGKILL");
    assert.ok(seen.env.includes("LLAMA_API_KEY") && !seen.env.includes("LLAMA_ARG_CTX_SIZE"));
    while (await fetch(self).catch(() => false)) await sleep(10);
  });
});
