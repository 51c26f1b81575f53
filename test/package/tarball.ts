import { execFileSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { VERSION } from "../../core/version.ts";

/** Without what npm and the set-up put first, so that the machine's own Node installs and starts the package. */
export const USERS_PATH = process.env.PATH?.split(delimiter)
  .filter((folder) => !/node_modules|\.toolchain/.test(folder))
  .join(delimiter);

/** What `npm pack` does, but for the set-up, which this checkout has had. Gives the tarball's path. */
export function packInto(folder: string): string {
  const options = { cwd: join(import.meta.dirname, "../.."), stdio: "pipe" } as const;
  execFileSync(process.execPath, ["scripts/build.ts"], options);
  execFileSync("npm", ["pack", "--ignore-scripts", "--pack-destination", folder], options);
  return join(folder, `foga-${VERSION}.tgz`);
}
