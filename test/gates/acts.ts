// A process that opens a cell with the operator's key, waits for a word, makes its requests at once and reports.
import { once } from "node:events";
import { privateKeyToAccount } from "viem/accounts";
import { FEATURES } from "../../features/index.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { openCell } from "../../node/open.ts";

const [configPath, key] = process.argv.slice(2);
const cell = await openCell({ configPath, keys: { operator: privateKeyToAccount(key) }, features: FEATURES });
const catalog = createCatalog(cell, FEATURES);

process.send("ready");
const [{ requests, caller }] = await once(process, "message");
await catalog.resume();
const answers = await Promise.all(requests.map(([name, input]) => catalog.invoke(name, input, caller)));
await catalog.idle();
await cell.close();
process.send(answers, () => process.disconnect());
