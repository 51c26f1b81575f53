// Runs a command beside a throwaway PostgreSQL server, which it names in FOGA_TEST_POSTGRES.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { startPostgres } from "./postgres.ts";

const [program, ...words] = process.argv.slice(2);
const { url } = await startPostgres();
const command = spawn(program, words, { stdio: "inherit", env: { ...process.env, FOGA_TEST_POSTGRES: url } });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => command.kill(signal));
const [status] = await once(command, "exit");
process.exitCode = status ?? 1;
