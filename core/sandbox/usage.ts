import { execFile } from "node:child_process";
import { readdir, readFile, statfs } from "node:fs/promises";
import { totalmem } from "node:os";
import { promisify } from "node:util";

/** For all of a command's processes, and for all that it adds to its folders. */
export type Allowance = { maxMemoryBytes?: number; maxDiskBytes?: number };

const MOST_BYTES = 8 * 2 ** 30;

/**
 * Gives a test of whether a process has gone past its allowance: by default 8 GiB of each, or half of the machine's
 * memory or of the free disk if that is less. The kernel's own limits hold for one process and one file at a time.
 */
export async function usageMeter(folders: readonly string[], allowance: Allowance) {
  const freeAtStart = await freeSpace(folders);
  const {
    maxMemoryBytes = Math.min(MOST_BYTES, Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2),
    maxDiskBytes = Math.min(MOST_BYTES, ...freeAtStart.map((free) => free / 2)),
  } = allowance;

  /** The free space is quick to ask for, but others change it too. So the folders are measured before one is blamed. */
  async function fillsDisk(): Promise<boolean> {
    const taken = (await freeSpace(folders)).map((free, index) => (freeAtStart[index] ?? 0) - free);
    return Math.max(...taken) > maxDiskBytes && (await sizeOf(folders)) > maxDiskBytes;
  }

  return async (pid: number) => (await memoryUnder(pid)) > maxMemoryBytes || fillsDisk();
}

const freeSpace = (folders: readonly string[]) =>
  Promise.all(folders.map((folder) => statfs(folder).then(({ bavail, bsize }) => bavail * bsize)));

/** A folder that has been closed to `du` could hide anything. */
async function sizeOf(folders: readonly string[]): Promise<number> {
  const { stdout, stderr } = await promisify(execFile)("du", ["-skc", ...folders], {
    env: { PATH: "/usr/bin:/bin" },
  }).catch((failure: { stdout: string; stderr: string }) => failure);
  return stderr.includes("Permission denied") ? Infinity : Number(/(\d+)\s+total\n$/.exec(stdout)?.[1]) * 1024;
}

/** Orphans stay in the tree, since the sandbox's first process adopts them. Only Linux has /proc. */
async function memoryUnder(root: number): Promise<number> {
  if (process.platform !== "linux") return 0;
  const pids = (await readdir("/proc")).map(Number).filter(Number.isInteger);
  const children = Map.groupBy(await Promise.all(pids.map(statusOf)), ({ parent }) => parent);
  const under = (pid: number): number =>
    (children.get(pid) ?? []).reduce((sum, child) => sum + child.bytes + under(child.pid), 0);
  return under(root);
}

async function statusOf(pid: number) {
  const status = await readFile(`/proc/${pid}/status`, "latin1").catch(() => "");
  const field = (name: string) => Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(status)?.[1] ?? 0);
  return { pid, parent: field("PPid"), bytes: (field("RssAnon") + field("RssShmem") + field("VmSwap")) * 1024 };
}
