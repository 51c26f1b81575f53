import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { modulePath } from "../../core/places.ts";
import { type ClientSetup, type Connection, clientSetups } from "../../node/entrances/mcp/clients.ts";
import { columns, type Terminal } from "../terminal.ts";

/** How to reach a new cell, for the terminal and for connect.md. */
export type Guide = Omit<Connection, "name"> & {
  name: string;
  /** Where the page and the clients' files go. */
  folder: { summary: string; clients: string };
  /** How long the settings hold. */
  lifetime: string;
  facts: string[][];
  /** What to ask an agent first. */
  prompt: string;
  /** Command lines, by their purpose. */
  commands: Record<string, string>;
};

/** Absolute paths throughout, since a desktop client has its own PATH and working folder. */
export function stdioCommandOf(cell: string, { wallet, isServed }: { wallet?: string; isServed: boolean }) {
  const args = [modulePath("bin/foga"), "mcp", "--cell", cell];
  if (wallet !== undefined) args.push("--wallet", wallet);
  if (isServed) args.push("--no-watch");
  return { command: process.execPath, args };
}

const setupsOf = ({ stdio, http }: Guide) => clientSetups({ name: "foga", stdio, http });
const isFile = ({ place }: ClientSetup) => place.endsWith(".json");
const fileOf = ({ client, transport }: ClientSetup) => `${client.toLowerCase().replace(" ", "-")}.${transport}.json`;

/** Writes connect.md and a file for each client. They hold the API key, so only their user may read them. */
export async function saveGuide(guide: Guide): Promise<void> {
  const { folder, name, lifetime, facts, prompt, commands } = guide;
  const save = (path: string, text: string) => writeFile(path, `${text}\n`, { mode: 0o600 });
  const fenced = (language: string, text: string) => `\`\`\`${language}\n${text}\n\`\`\``;
  const setups = setupsOf(guide);

  await mkdir(folder.clients, { recursive: true });
  for (const setup of setups.filter(isFile)) await save(join(folder.clients, fileOf(setup)), setup.text);

  const page = [
    `# Connect to ${name}`,
    lifetime,
    fenced("text", columns(facts).join("\n")),
    `Give your client one of the settings below. Then ask it: "${prompt}"`,
    ...setups.flatMap((setup) => [
      `## ${setup.client}, over ${setup.transport === "http" ? "HTTP" : "stdio"}`,
      `In ${setup.place}:`,
      fenced(isFile(setup) ? "json" : "sh", setup.text),
    ]),
    ...Object.entries(commands).flatMap(([purpose, line]) => [`## ${purpose}`, fenced("sh", line)]),
  ];
  await save(folder.summary, page.join("\n\n"));
}

export function printGuide(terminal: Terminal, guide: Guide): void {
  const { folder, facts, prompt, commands } = guide;
  const section = (heading: string, lines: string[]) => {
    terminal.line();
    terminal.line([heading, "bold"]);
    for (const line of lines) terminal.line(`  ${line}`);
  };

  // Clients that take the same text are named together.
  const overStdio = setupsOf(guide).filter(({ transport }) => transport === "stdio");
  const setups = [...Map.groupBy(overStdio, ({ text }) => text)].flatMap(([text, alike]) => [
    `${alike.map(({ client, place }) => `${client}, in ${place}`).join("; ")}:`,
    `  ${alike.every(isFile) ? JSON.stringify(JSON.parse(text)) : text}`,
  ]);

  section("Your cell is live", columns(facts));
  const kept = `These${guide.http ? ", and the settings for HTTP," : ""} are in ${folder.summary}`;
  section("1. Connect your MCP client", [...setups, kept]);
  section("2. Ask your agent", [prompt]);
  section("3. In another terminal", columns(Object.entries(commands)));
}
