// Runs a range of chaos seeds: `node test/long/chaos.long.ts 1 200`. Exits 1 if any fails.
import { stringify } from "../../core/formats/json.ts";
import { runSeed, usesSigkill } from "../chaos/run.ts";
import { setStage } from "../chaos/stage.ts";

const [first = 1, last = first] = process.argv.slice(2).map(Number);
const stage = await setStage();
const totals = {};
const failed = [];

for (let seed = first; seed <= last; seed++) {
  const [began, cpu] = [Date.now(), process.cpuUsage()];
  const { faults, counts, journal } = await runSeed(stage, seed);
  for (const [what, count] of Object.entries(counts)) totals[what] = (totals[what] ?? 0) + count;

  const { user, system } = process.cpuUsage(cpu);
  const cost = `${((Date.now() - began) / 1000).toFixed(1)} s, ${((user + system) / 1e6).toFixed(1)} s of CPU`;
  const kills = `${counts.kill ?? 0} kills ${usesSigkill(seed) ? "by SIGKILL" : "in process"}`;
  console.log(
    `Seed ${seed}: ${faults.length > 0 ? "FAILED" : "passed"} (${counts["job done"] ?? 0} jobs done, ${kills}, ${cost})`,
  );
  if (faults.length === 0) continue;

  failed.push(seed);
  for (const fault of faults) console.log(`  ${fault}`);
  for (const { event, detail } of journal.slice(stage.journalLength)) console.log(`    ${event} ${stringify(detail)}`);
}

console.table(totals);
console.log(`${last - first + 1 - failed.length} passed, ${failed.length} failed. ${failed.join(" ")}`);
process.exitCode = failed.length > 0 ? 1 : 0;
