// Mocha's timeouts need a turn of the event loop, which a test that spins or blocks never gives. A thread needs none.
import { writeSync } from "node:fs";
import { workerData as limitMs, parentPort } from "node:worker_threads";

let timer;

parentPort.on("message", (title) => {
  clearTimeout(timer);
  if (title === null) return;
  timer = setTimeout(() => {
    writeSync(2, `No test has begun in the ${limitMs / 1000} s since "${title}", so its file is given up.\n`);
    process.kill(process.pid, "SIGKILL");
  }, limitMs);
});
