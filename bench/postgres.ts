import { execFile, execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, globSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";

const places = [...(process.env.PATH ?? "").split(delimiter), "/usr/lib/postgresql/*/bin"];
// A link may outlast the program.
const initdb = globSync(places.map((place) => join(place, "initdb"))).find(existsSync) ?? "";

/** Whether a server can be started. */
export const isPostgresInstalled = initdb !== "";

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A throwaway server on loopback, gone when this process exits. Only with `isDurable` does it flush to the disk. */
export async function startPostgresServer({ isDurable = false } = {}) {
  const dir = mkdtempSync(join(tmpdir(), "foga-postgres-"));
  // PostgreSQL refuses to run as root.
  const idOf = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {};
  if (user.uid) chownSync(dir, user.uid, user.gid);
  const options = { ...user, cwd: dir };
  const [data, password, port] = [join(dir, "data"), randomUUID(), await freePort()];

  writeFileSync(join(dir, "password"), password);
  const made = [
    "-D",
    data,
    "-U",
    "foga",
    "-A",
    "password",
    "--pwfile=password",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
  ];
  await promisify(execFile)(initdb, made, options);

  const pgCtl = join(dirname(initdb), "pg_ctl");
  const settings = `-h 127.0.0.1 -p ${port} -k '' -N 200 ${isDurable ? "" : "-F"}`;
  const control = (...words: string[]) =>
    promisify(execFile)(pgCtl, ["-D", data, "-l", "log", "-w", ...words], options);
  const start = () => control("-o", settings, "start");
  /** `immediate` is a crash, and `fast` an orderly end. */
  const stop = (mode = "immediate") => control("-m", mode, "stop");
  function close() {
    process.off("exit", close);
    spawnSync(pgCtl, ["-D", data, "-m", "immediate", "stop"], options);
    rmSync(dir, { recursive: true, force: true });
  }
  process.on("exit", close);
  await start();

  const url = `postgres://foga:${password}@127.0.0.1:${port}/postgres`;
  return {
    url,
    password,
    start,
    stop,
    restart: (mode?: string) => stop(mode).then(start),
    close,
  };
}
