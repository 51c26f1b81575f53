import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { FogaError } from "../../core/errors.ts";
import { isWithin } from "../../core/files.ts";
import { fogaHome } from "../../core/places.ts";
import { SHIPPED_SKILLS_DIR } from "../../core/sandbox/shipped.ts";

export type Folder = ReturnType<typeof folderAt>;

const ELSEWHERE = "Name a new or empty folder with --dir.";

export function folderAt(given = join(fogaHome(), "quickstart")) {
  const dir = resolve(given);
  return {
    dir,
    /** Says that the folder is a quickstart's. While one runs, it holds that process's id. */
    mark: join(dir, ".quickstart"),
    cell: join(dir, "cell.config.json"),
    world: join(dir, "world.json"),
    clients: join(dir, "clients"),
    summary: join(dir, "connect.md"),
    log: join(dir, "node.log"),
  };
}

/** Takes a folder for this run, and clears what the last one made there. Gives the function that lets it go. */
export async function claimFolder(folder: Folder, walletDir: string): Promise<() => Promise<void>> {
  const { dir, mark, ...made } = folder;
  if (isWithin(dir, walletDir)) {
    throw new FogaError(`The wallet ${walletDir} is inside ${dir}, which each quickstart clears.`, {
      next: "Choose another --wallet or --dir.",
    });
  }

  const refuse = ({ code }: NodeJS.ErrnoException) =>
    Promise.reject(new FogaError(`${dir} cannot be used as a folder (${code}).`, { next: ELSEWHERE }));
  await mkdir(dir, { recursive: true, mode: 0o700 }).catch(refuse);
  if (!existsSync(mark) && (await readdir(dir).catch(refuse)).length > 0) {
    throw new FogaError(`${dir} holds files that are not a quickstart's.`, { next: ELSEWHERE });
  }
  const runner = await runnerIn(folder);
  if (runner !== undefined) {
    throw new FogaError(`A quickstart is already running in ${dir}, as process ${runner}.`, {
      next: "Stop it, or name another folder with --dir.",
    });
  }
  await writeFile(mark, String(process.pid)).catch(refuse);

  const skills = (await readdir(SHIPPED_SKILLS_DIR)).map((name) => join("skills", name));
  const cellsOwn = ["cell.sqlite", "cell.sqlite-wal", "cell.sqlite-shm", "cell.sqlite-claims", "documents", ...skills];
  for (const path of [...Object.values(made), ...cellsOwn]) {
    await rm(resolve(dir, path), { recursive: true, force: true });
  }
  return () => writeFile(mark, "");
}

/** The id of another process that is running a quickstart here. */
export async function runnerIn({ mark }: Folder): Promise<number | undefined> {
  const pid = Number(await readFile(mark, "utf8").catch(() => ""));
  try {
    // Signal 0 only asks whether the process is there.
    return pid > 0 && pid !== process.pid && process.kill(pid, 0) ? pid : undefined;
  } catch {
    return undefined;
  }
}
