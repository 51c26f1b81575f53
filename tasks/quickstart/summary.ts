import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Address } from "viem";
import { inEther } from "../../core/amounts.ts";
import { commandLine } from "../../core/formats/command-line.ts";
import { type ClientSetup, type Connection, clientSetups } from "../../node/entrances/mcp/clients.ts";
import { PROGRAM } from "../invocation.ts";
import { columns, type Terminal } from "../terminal.ts";
import { type Folder, folderAt } from "./folder.ts";
import type { Posted } from "./tenders.ts";

export type Summary = {
  folder: Folder;
  name: string;
  account: Address;
  rpc: string;
  /** Null if the node is not served. */
  url: string | null;
  apiKey: string;
  stdio: Connection["stdio"];
  tenders: Posted[];
};

const PROMPT = "List the open FOGA tenders, take each one that passes its pre-check, and tell me what the cell earned.";

export const describeTender = ({ tokenId, skill, rewardWei }: Posted) =>
  `tender ${tokenId}: ${inEther(rewardWei)} for a run of ${skill}`;

const setupsOf = ({ stdio, url, apiKey }: Summary) =>
  clientSetups({ name: "foga", stdio, http: url === null ? undefined : { url, apiKey } });

const isFile = ({ place }: ClientSetup) => place.endsWith(".json");
const fileOf = ({ client, transport }: ClientSetup) => `${client.toLowerCase().replace(" ", "-")}.${transport}.json`;

const factsOf = ({ name, account, rpc, url, apiKey, folder, tenders }: Summary) =>
  columns([
    ["Cell", `${name}, ${account}`],
    ["File", folder.cell],
    ["Chain", rpc],
    ...(url === null
      ? []
      : [
          ["Node", `${url} (MCP at /mcp, A2A at /a2a, the API at /api)`],
          ["API key", apiKey],
          ["Log", folder.log],
        ]),
    ...tenders.map((tender) => ["Waiting", describeTender(tender)]),
  ]);

const commandsOf = ({ folder: { dir, cell } }: Summary) => ({
  "See how the cell is doing": `${PROGRAM} ${commandLine(["cell", "cell_status", "--cell", cell])}`,
  "Post two more tenders": `${PROGRAM} ${commandLine(["quickstart", "tenders", ...(dir === folderAt().dir ? [] : ["--dir", dir])])}`,
});

/** Writes connect.md and a file for each client. They hold the API key, so only their user may read them. */
export async function saveSummary(summary: Summary): Promise<void> {
  const { folder, name } = summary;
  const save = (path: string, text: string) => writeFile(path, `${text}\n`, { mode: 0o600 });
  const fenced = (language: string, text: string) => `\`\`\`${language}\n${text}\n\`\`\``;
  const setups = setupsOf(summary);

  await mkdir(folder.clients);
  for (const setup of setups.filter(isFile)) await save(join(folder.clients, fileOf(setup)), setup.text);

  const page = [
    `# Connect to ${name}`,
    "All of this lasts while the quickstart runs. The stdio settings also hold for its next run; the API key does not.",
    fenced("text", factsOf(summary).join("\n")),
    `Give your client one of the settings below. Then ask it: "${PROMPT}"`,
    ...setups.flatMap((setup) => [
      `## ${setup.client}, over ${setup.transport === "http" ? "HTTP" : "stdio"}`,
      `In ${setup.place}:`,
      fenced(isFile(setup) ? "json" : "sh", setup.text),
    ]),
    ...Object.entries(commandsOf(summary)).flatMap(([purpose, line]) => [`## ${purpose}`, fenced("sh", line)]),
  ];
  await save(folder.summary, page.join("\n\n"));
}

export function printSummary(terminal: Terminal, summary: Summary): void {
  const { folder } = summary;
  const section = (heading: string, lines: string[]) => {
    terminal.line();
    terminal.line([heading, "bold"]);
    for (const line of lines) terminal.line(`  ${line}`);
  };

  // Clients that take the same text are named together.
  const overStdio = setupsOf(summary).filter(({ transport }) => transport === "stdio");
  const setups = [...Map.groupBy(overStdio, ({ text }) => text)].flatMap(([text, alike]) => [
    `${alike.map(({ client, place }) => `${client}, in ${place}`).join("; ")}:`,
    `  ${alike.every(isFile) ? JSON.stringify(JSON.parse(text)) : text}`,
  ]);

  section("Your cell is live", factsOf(summary));
  section("1. Connect your MCP client", [...setups, `These, and the settings for HTTP, are in ${folder.summary}`]);
  section("2. Ask your agent", [PROMPT]);
  section("3. In another terminal", columns(Object.entries(commandsOf(summary))));
}
