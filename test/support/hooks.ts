import module from "node:module";
import { join } from "node:path";
import { inspect } from "node:util";
import { Worker } from "node:worker_threads";
import { cacheDir } from "../../core/places.ts";

// The variable also serves every process that a test starts, even one with an empty cache folder of its own.
process.env.NODE_COMPILE_CACHE ??= join(cacheDir(), "code");
module.enableCompileCache(process.env.NODE_COMPILE_CACHE);

const firstEnvironment = { ...process.env };

const stallMs = Number(process.env.FOGA_TEST_STALL_MS);
const watchdog = stallMs ? new Worker(new URL("watchdog.ts", import.meta.url), { workerData: stallMs }) : undefined;
watchdog?.unref();

const runnablesOf = (suite) => [
  ...suite.tests,
  ...["beforeAll", "beforeEach", "afterEach", "afterAll"].flatMap((kind) => suite.getHooks(kind)),
  ...suite.suites.flatMap(runnablesOf),
];

/** A worker reports a failure as JSON, and a big integer in the error would lose the whole file's report. */
function makeReportable(error = {}) {
  for (const [name, value] of Object.entries(error)) {
    if (["object", "bigint"].includes(typeof value)) error[name] = inspect(value, { depth: 6 });
  }
}

/** A worker runs many files, in no fixed order, so none may leave a variable for the next. */
function restoreEnvironment() {
  for (const name of Object.keys(process.env)) if (!(name in firstEnvironment)) delete process.env[name];
  Object.assign(process.env, firstEnvironment);
}

export const mochaHooks = {
  beforeAll() {
    watchdog?.postMessage(this.test.parent.suites[0]?.title);
  },

  beforeEach() {
    watchdog?.postMessage(this.currentTest.fullTitle());
  },

  afterAll() {
    watchdog?.postMessage(null);
    restoreEnvironment();
    for (const { err } of runnablesOf(this.test.parent)) makeReportable(err);
  },
};
