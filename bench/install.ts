import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../package.json" with { type: "json" };

const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Builds the package and adds it to a new Hardhat project, whose megabytes it gives before and after. */
export function installPackage(scratch: string) {
  const [source, project] = [join(scratch, "package"), join(scratch, "project")];
  execFileSync(process.execPath, [join(ROOT, "scripts/build.ts")]);
  cpSync(join(ROOT, "dist"), join(source, "dist"), { recursive: true });
  writeFileSync(join(source, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");

  function add(...packages: string[]): number {
    const flags = ["--install-links", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];
    execFileSync("npm", ["install", ...flags, ...packages], { cwd: project });
    return megabytesIn(project);
  }
  const peers = Object.entries(manifest.devDependencies).filter(([name]) => name in manifest.peerDependencies);
  const without = add(...peers.map((peer) => peer.join("@")));
  return { foga: join(project, "node_modules/foga", manifest.bin.foga), megabytes: { without, with: add(source) } };
}

function megabytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Math.round(files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0) / 1e6);
}
