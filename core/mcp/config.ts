import { dirname } from "node:path";
import * as z from "zod";
import { FogaError } from "../errors.ts";
import { readJsonFile } from "../formats/json-file.ts";

const text = z.string().trim().min(1);
const texts = z.record(z.string(), z.string());

const server = z
  .strictObject({
    command: text.optional(),
    args: z.array(z.string()).optional(),
    env: texts.optional(),
    read: z.array(text).optional(),
    write: z.array(text).optional(),
    sandbox: z.boolean().optional(),
    url: z.url({ protocol: /^https?$/, error: "must be a URL that begins with http:// or https://" }).optional(),
    headers: texts.optional(),
  })
  .transform(({ command, url, headers, ...program }, { issues, value }) => {
    if (command && !url && !headers) return { command, ...program };
    if (url && !command && Object.keys(program).length === 0) return { url, headers };
    issues.push({
      code: "custom",
      input: value,
      message: "must have either command with its settings, or url and headers",
    });
    return z.NEVER;
  });

const SERVERS_FILE = {
  noun: "a valid list of MCP servers",
  schema: z.strictObject({ schema: z.literal("foga.mcp-servers/1"), servers: z.record(z.string(), server) }),
  next: "Correct it. docs/skills.md shows its form.",
};

export type McpProgram = {
  name: string;
  command: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  /** Folders that it may read, and that it may change. The `bin` of each that it reads is put on the PATH. */
  read?: string[];
  write?: string[];
  /** With `false` it has all the rights of this process's user. */
  sandbox?: boolean;
};

/** A program to start, or an address to call. No message ever shows a value of `env` or `headers`. */
export type McpServer = McpProgram | { name: string; url: string; headers?: Record<string, string> };

/**
 * One of the servers in an operator's file. `${NAME}` in a value of `env` or `headers` is taken from `environment`,
 * so that the file need hold no secret. A program starts in the file's folder.
 */
export async function configuredServer(
  path: string,
  name: string,
  environment: NodeJS.ProcessEnv = process.env,
): Promise<McpServer> {
  const { servers = {} } = (await readJsonFile(path, SERVERS_FILE)) ?? {};
  const found = new Map(Object.entries(servers)).get(name);
  if (found === undefined) {
    throw new FogaError(`No MCP server named ${JSON.stringify(name)} is configured.`, { next: `Add it to ${path}.` });
  }

  function variable(_: string, named: string): string {
    const value = environment[named]?.trim();
    if (value) return value;
    throw new FogaError(`The MCP server ${name} needs the variable ${named}.`, { next: "Set it for this process." });
  }
  const filled = (values: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value.replace(/\$\{(\w+)\}/g, variable)]));

  return found.url === undefined
    ? { ...found, name, env: filled(found.env), cwd: dirname(path) }
    : { name, url: found.url, headers: filled(found.headers) };
}

/** Every server in a file, which must exist. */
export async function configuredServers(path: string): Promise<McpServer[]> {
  const file = await readJsonFile(path, SERVERS_FILE);
  if (file === undefined) throw new FogaError(`There is no file ${path}.`, { next: "Check its path." });
  return Promise.all(Object.keys(file.servers).map((name) => configuredServer(path, name)));
}
