// Given to `node --import`, this ends stderr with the packages that the process loaded.
import { registerHooks } from "node:module";

const packages = new Set();
registerHooks({
  resolve(specifier, context, next) {
    const resolved = next(specifier, context);
    const name = /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(resolved.url)?.[1];
    if (name) packages.add(name);
    return resolved;
  },
});
process.on("exit", () => console.error(`\nLoaded: ${[...packages].join(" ")}`));
