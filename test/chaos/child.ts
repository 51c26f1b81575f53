// The node of a chaos run as a real process, which takes its requests from its parent.
import { live } from "./life.ts";

const [configPath, key] = process.argv.slice(2);
const { invoke } = await live({ configPath, key });

process.on("message", async ({ id, name, input }) => process.send({ id, answer: await invoke(name, input) }));
process.on("disconnect", () => process.exit());
process.send("started");
