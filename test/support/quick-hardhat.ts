// Hardhat's command line without its TypeScript loader and source maps, which are two fifths of a short command's time.
import module from "node:module";
import { join } from "node:path";
import { cacheDir } from "../../core/places.ts";

module.enableCompileCache(join(cacheDir(), "code"));
const { main } = await import(new URL("internal/cli/main.js", import.meta.resolve("hardhat")).href);
await main(process.argv.slice(2));
