import { globSync, readFileSync, rmSync } from "node:fs";
import { posix, relative, sep } from "node:path";
import { build, type Plugin } from "esbuild";
import manifest from "../../package.json" with { type: "json" };

/** Compiled modules that are also used as files: by an old Node, by a browser, in the sandbox, or by their name. */
const AS_FILES = "dist/{bin/*,core/places.js,core/sandbox/guest.js,features/*/page/**,core/generated/abis/*}";

/**
 * `dependencies` stay in node_modules, and whatever else the code imports is linked in. These few are both: every
 * start needs them, and the library's types name them.
 */
const ALSO_LINKED = ["viem", "ox", "zod", "kysely", "hono", "@hono/node-server", "multiformats"];

const portable = (path: string) => path.replaceAll(sep, posix.sep);

/** What a process or a thread starts from: the package's exports, and whatever `modulePath` names. */
function entries(): string[] {
  const named = globSync("dist/**/*.js")
    .flatMap((file) => [...readFileSync(file, "utf8").matchAll(/modulePath\(["`](.+?)["`]\)/g)])
    .map(([, name = ""]) => `dist/${name.replace(/\$\{.+?\}/, "*")}.js`);
  const exported = Object.values(manifest.exports).filter((path) => path.endsWith(".js"));
  return globSync([...exported, ...named, "dist/tasks/command/main.js"], { exclude: [AS_FILES] }).sort();
}

/** A linked module still finds its neighbours from where its own file was. `dist/package.json` marks the root. */
const keepPlaces: Plugin = {
  name: "keep-places",
  setup({ onLoad }) {
    onLoad({ filter: /\.js$/ }, ({ path }) => {
      const file = portable(relative("dist", path));
      if (file.startsWith("..")) return undefined;
      const url = `new URL(${JSON.stringify(file)}, import.meta.resolve("foga/package.json")).href`;
      return { contents: readFileSync(path, "utf8").replaceAll("import.meta.url", url) };
    });
  },
};

/**
 * Links the modules of `dist/` into a few large files, since Node spends most of a start on finding small ones. All
 * entries share one copy of each module, and what is imported late is still loaded late. Gives the files that went in.
 */
export async function link(): Promise<string[]> {
  const installed = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  const { metafile } = await build({
    absWorkingDir: process.cwd(),
    entryPoints: entries(),
    outbase: "dist",
    outdir: "dist",
    allowOverwrite: true,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
    external: installed.filter((name) => !ALSO_LINKED.includes(name)),
    // An error is named after its class.
    keepNames: true,
    // For the libraries that are CommonJS.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    plugins: [keepPlaces],
    metafile: true,
  });

  for (const file of globSync("dist/**/*.js", { exclude: [AS_FILES] })) {
    if (!(portable(file) in metafile.outputs)) rmSync(file);
  }
  return Object.keys(metafile.inputs);
}
