import { commandLine } from "../../../core/formats/command-line.ts";

export type ClientSetup = {
  client: string;
  transport: "stdio" | "http";
  /** The file that the text goes in, or "a terminal". */
  place: string;
  text: string;
};

export type Connection = {
  /** What the client will call this server. */
  name: string;
  stdio: { command: string; args: readonly string[]; env?: Record<string, string> };
  /** `url` is the node's own, without `/mcp`. */
  http?: { url: string; apiKey?: string };
};

const TERMINAL = "a terminal";

const json = (settings: object) => JSON.stringify(settings, null, 2);

/**
 * What to give each well-known MCP client so that it reaches a cell.
 *
 * @example
 * clientSetups({ name: "foga", stdio: { command: "foga", args: ["mcp", "--cell", "/srv/cell.config.json"] } });
 */
export const clientSetups = ({ name, stdio, http }: Connection): ClientSetup[] => [
  ...overStdio(name, stdio).map((setup) => ({ ...setup, transport: "stdio" as const })),
  ...(http ? overHttp(name, http) : []).map((setup) => ({ ...setup, transport: "http" as const })),
];

function overStdio(name: string, stdio: Connection["stdio"]) {
  const { command, args, env = {} } = stdio;
  const settings = json({ mcpServers: { [name]: stdio } });
  const variables = Object.entries(env).flatMap(([variable, value]) => ["--env", `${variable}=${value}`]);
  const add = commandLine(["claude", "mcp", "add", name, ...variables, "--", command, ...args]);
  return [
    { client: "Claude Desktop", place: "claude_desktop_config.json", text: settings },
    { client: "Claude Code", place: TERMINAL, text: add },
    { client: "Cursor", place: ".cursor/mcp.json", text: settings },
  ];
}

function overHttp(name: string, { url: base, apiKey }: NonNullable<Connection["http"]>) {
  const url = `${base.replace(/\/+$/, "")}/mcp`;
  const headers = apiKey === undefined ? undefined : { Authorization: `Bearer ${apiKey}` };
  const typed = { [name]: { type: "http", url, headers } };
  return [
    { client: "Claude Code", place: ".mcp.json", text: json({ mcpServers: typed }) },
    { client: "VS Code", place: ".vscode/mcp.json", text: json({ servers: typed }) },
    { client: "Cursor", place: ".cursor/mcp.json", text: json({ mcpServers: { [name]: { url, headers } } }) },
    {
      client: "Windsurf",
      place: "mcp_config.json",
      text: json({ mcpServers: { [name]: { serverUrl: url, headers } } }),
    },
  ];
}
