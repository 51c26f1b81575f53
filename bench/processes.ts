import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** The seconds that a whole process takes. It must succeed. */
export async function timeNode(args: string[], env: Record<string, string> = {}, cwd?: string): Promise<number> {
  const start = performance.now();
  await promisify(execFile)(process.execPath, args, { cwd, env: { ...process.env, ...env } });
  return (performance.now() - start) / 1000;
}
