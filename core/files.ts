import { chmod, realpath, rename, stat, writeFile } from "node:fs/promises";

/** Gives an existing file new content, whole or not at all. Its mode stays, and so does a link that leads to it. */
export async function replaceFile(link: string, text: string): Promise<void> {
  const path = await realpath(link);
  const draft = `${path}.${process.pid}.tmp`;
  await writeFile(draft, text, { mode: 0o600, flush: true });
  await chmod(draft, (await stat(path)).mode);
  await rename(draft, path);
}
