// A move or a restore whose process is killed when it has copied the journal.
import { moveToDatabase } from "../../features/custody/move.ts";
import { restore } from "../../features/custody/restore.ts";
import { FEATURES } from "../../features/index.ts";

const [work, given, configPath] = process.argv.slice(2);
const onTable = (table) => table === "journal" && process.kill(process.pid, "SIGKILL");
await { moveToDatabase, restore }[work](given, { configPath, features: FEATURES, onTable });
