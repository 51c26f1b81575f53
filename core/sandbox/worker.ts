// The thread that skills run in, one at a time. It imports little, so that it starts quickly.
import { readFile } from "node:fs/promises";
import { createRequire, stripTypeScriptTypes } from "node:module";
import { posix } from "node:path";
import { pathToFileURL } from "node:url";
import { parentPort } from "node:worker_threads";
import { DefaultIntrinsics, newQuickJSWASMModule, newVariant, RELEASE_SYNC, Scope } from "quickjs-emscripten";
import { modulePath } from "../places.ts";
import { RUN_LIMITS } from "./limits.ts";

export type Start = { launchJson: string; entrypoint: string; modules: ReadonlyMap<string, string> };

type Check = { schema: object; json: string };

/** A run begins with a `Start`; each later message is the JSON of the replies to its calls. */
export type ToWorker = Start | string | Check;

/** `kind` is that of the guest's `Standing`, or a limit that was hit. A worker that `isWorn` is not used again. */
export type FromWorker = { kind: string; text: string; isWorn: boolean };

const PAGE_BYTES = 65_536;
const INITIAL_PAGES = 256;

/** QuickJS's own memory limit can be overrun, so the cap is on the WebAssembly memory itself. */
class CappedMemory extends WebAssembly.Memory {
  exhausted = false;

  constructor() {
    super({ initial: INITIAL_PAGES, maximum: RUN_LIMITS.memoryBytes / PAGE_BYTES });
  }

  /** The allocator asks for less after a refusal, so only its last attempt tells. */
  override grow(pages: number): number {
    this.exhausted = true;
    const before = super.grow(pages);
    this.exhausted = false;
    return before;
  }

  get grown(): boolean {
    return this.buffer.byteLength > 4 * INITIAL_PAGES * PAGE_BYTES;
  }
}

// From a file that the build leaves as it is, since its text must need nothing that a linker adds.
const { guest }: typeof import("./guest.ts") = await import(pathToFileURL(modulePath("core/sandbox/guest")).href);

const enginePath = createRequire(import.meta.resolve("quickjs-emscripten")).resolve(
  "@jitl/quickjs-wasmfile-release-sync/wasm",
);
const wasmModule = await WebAssembly.compile(await readFile(enginePath));

/** Each run has an engine and a memory of its own. They are dropped whole, with nothing to dispose of. */
async function newEngine() {
  const wasmMemory = new CappedMemory();
  const runtime = (await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmModule, wasmMemory }))).newRuntime();
  runtime.setMaxStackSize(RUN_LIMITS.stackBytes);
  runtime.setInterruptHandler(() => wasmMemory.exhausted);
  const context = runtime.newContext({ intrinsics: { ...DefaultIntrinsics, Date: false } });
  return { wasmMemory, runtime, context };
}

type Engine = Awaited<ReturnType<typeof newEngine>>;

/** Gives the function that takes the run one step on: as far as the skill gets without the host. */
function begin({ wasmMemory, runtime, context }: Engine, { launchJson, entrypoint, modules }: Start) {
  // The stripper of types outlives a run, and a source that it chokes on may leave it broken.
  let hasChoked = false;
  function sourceOf(path: string) {
    const source = modules.get(path);
    if (source === undefined) return { error: new Error(`the package has no module ${path}`) };
    try {
      return path.endsWith("ts") ? stripTypeScriptTypes(source) : source;
    } catch (error) {
      hasChoked = true;
      const [line = ""] = /:\d+$/m.exec(Object(error).stack) ?? [];
      return { error: new SyntaxError(`${path}${line}: ${Object(error).message}`) };
    }
  }
  runtime.setModuleLoader(sourceOf, (importer, path) => posix.join(posix.dirname(importer), path));
  const load = `() => import(${JSON.stringify(entrypoint)})`;
  const inside = context.evalCode(`(${guest})(${JSON.stringify(launchJson)}, ${load})`, "sandbox").unwrap();

  function advance({ manage }: Scope, replies?: string): Omit<FromWorker, "isWorn"> {
    if (replies !== undefined) context.callMethod(inside, "reply", [manage(context.newString(replies))]).unwrap();
    runtime.executePendingJobs().unwrap();

    const standing = manage(context.callMethod(inside, "standing").unwrap());
    const [kind, text] = [manage(context.getProp(standing, 0)), manage(context.getProp(standing, 1))];
    if (context.getNumber(context.getProp(text, "length")) > RUN_LIMITS.messageBytes) return { kind: "size", text: "" };
    return { kind: context.getString(kind), text: context.getString(text) };
  }

  return (replies?: string): FromWorker => {
    let step: Omit<FromWorker, "isWorn">;
    try {
      step = Scope.withScope((scope) => advance(scope, replies));
    } catch (error) {
      step = { kind: "error", text: String(error) };
    }
    return { ...step, ...(wasmMemory.exhausted && { kind: "memory" }), isWorn: wasmMemory.grown || hasChoked };
  };
}

/** The validator also reports each level above a fault. */
const ONLY_POINTS_ON = /(not match schema|False boolean schema)\.$/;

/** The answer's text is empty for a value that fits. This validator interprets a schema, and generates no code. */
async function check({ schema, json }: Check): Promise<FromWorker> {
  const { CfWorkerJsonSchemaValidator } = await import("@modelcontextprotocol/client/validators/cf-worker");
  try {
    const { errorMessage = "" } = new CfWorkerJsonSchemaValidator().getValidator(schema)(JSON.parse(json));
    const causes = errorMessage.split(/; (?=#)/).filter((fault) => !ONLY_POINTS_ON.test(fault));
    return { kind: "answer", text: (causes.join(" ") || errorMessage).replace(/(^| )#(: )?/g, "$1"), isWorn: false };
  } catch (error) {
    return { kind: "error", text: String(error), isWorn: false };
  }
}

// An engine is made while the worker waits, so that a run does not wait for it.
let spare: Promise<Engine> | undefined = newEngine();
let step: ReturnType<typeof begin>;

parentPort?.on("message", async (message: ToWorker) => {
  if (typeof message !== "string") {
    if ("schema" in message) return parentPort?.postMessage(await check(message));
    step = begin(await (spare ?? newEngine()), message);
    spare = undefined;
  }
  const result = step(typeof message === "string" ? message : undefined);
  parentPort?.postMessage(result);
  if (result.kind !== "calls") spare = newEngine();
});
