// Makes dist/, which is what the package ships. It mirrors the repository, with each module compiled and every other
// file copied, so that a relative URL finds the same thing in both. Node strips no types under node_modules.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Of these, the files that git tracks: a stray key or store in a checkout is never shipped. */
const COPIED = ["circuits", "contracts", "core", "deployments", "docs", "features", "node", "skills", "tasks"];
const NOT_COPIED = [":!*.ts", ":!contracts/mocks", ":!*.t.sol"];

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

const tsc = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));
const compiled = spawnSync(process.execPath, [tsc, "--project", "tsconfig.build.json"], { stdio: ["ignore", 2, 2] });
if (compiled.status !== 0) process.exit(1);

const listing = execFileSync("git", ["ls-files", "-z", "--", ...COPIED, ...NOT_COPIED], { encoding: "utf8" });
for (const file of listing.split("\0").filter(Boolean)) cpSync(file, `dist/${file}`);
