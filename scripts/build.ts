// Makes dist/, which is what the package ships. Modules are compiled and linked, since Node strips no types under
// node_modules. Every other file is copied to the same place as in the repository, where a relative URL finds it.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, globSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../package.json" with { type: "json" };
import { licencesOf } from "./package/licences.ts";
import { link } from "./package/link.ts";

/** Of these, the files that git tracks: a stray key or store in a checkout is never shipped. */
const COPIED = ["circuits", "contracts", "core", "deployments", "docs", "features", "node", "skills", "tasks"];
const FRONT_PAGES = ["README.md", "SECURITY.md", "NOTICE", "llms.txt"];
const NOT_COPIED = [":!*.ts", ":!contracts/mocks", ":!*.t.sol"];

const TSC = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

const compiled = spawnSync(process.execPath, [TSC, "--project", "tsconfig.build.json"], { stdio: ["ignore", 2, 2] });
if (compiled.status !== 0) process.exit(1);

writeFileSync("dist/LICENSES.txt", licencesOf(await link()));
dropUnreachableTypes();

const listing = execFileSync("git", ["ls-files", "-z", "--", ...COPIED, ...FRONT_PAGES, ...NOT_COPIED], {
  encoding: "utf8",
});
for (const file of listing.split("\0").filter(Boolean)) cpSync(file, `dist/${file}`);

function dropUnreachableTypes(): void {
  const modules = Object.values(manifest.exports).filter((path) => path.endsWith(".js"));
  const roots = globSync(modules.map((path) => path.replace(/js$/, "d.ts")));
  const list = [TSC, "--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...roots];
  const lines = execFileSync(process.execPath, list, { encoding: "utf8" }).split(/\r?\n/);
  const reached = new Set(lines.map((line) => resolve(line)));
  for (const file of globSync("dist/**/*.d.ts")) if (!reached.has(resolve(file))) rmSync(file);
}
