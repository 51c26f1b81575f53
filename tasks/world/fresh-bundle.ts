import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, globSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BUNDLER = join(ROOT, "scripts/bundle.ts");

/** Holds the digest of the sources that the bundle was last made from. */
export const SOURCES_DIGEST = join(ROOT, "core/generated/sources.sha256");

export function digestSources(): string {
  const paths = globSync("contracts/**/*.sol", { cwd: ROOT }).map((path) => path.replaceAll(sep, "/"));
  const hash = createHash("sha256");
  for (const path of paths.filter((path) => !path.startsWith("contracts/mocks/")).sort()) {
    hash.update(path).update(readFileSync(join(ROOT, path)));
  }
  return `${hash.digest("hex")}\n`;
}

/** Loads a task that deploys. In a checkout, contracts that changed are compiled first, since its code imports them. */
export function onFreshBundle<Action>(load: () => Promise<Action>) {
  return () => {
    refreshBundle();
    return load();
  };
}

function refreshBundle(): void {
  if (!existsSync(BUNDLER) || readFileSync(SOURCES_DIGEST, "utf8") === digestSources()) return;
  try {
    execFileSync(process.execPath, [BUNDLER], { cwd: ROOT, stdio: ["ignore", 2, 2] });
  } catch {
    // The bundler has said what does not compile.
    process.exit(1);
  }
}
